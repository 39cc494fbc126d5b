# Applies to every run, also beside another profile, so it names no cores and no executor.
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
# The workflow takes its own lock, which a killed run does not leave behind.
nolock: true
# Stages' records are written while the DAG is built, so folders must not be listed ahead.
max-inventory-time: 0
# A changed input reruns a job, whatever .snakemake/ remembers of its checksum.
max-checksum-file-size: 0
# So many jobs at a time may use a GPU of this machine.
resources: {local_gpu: 2}
