from voxtraits.cli import main

main()
