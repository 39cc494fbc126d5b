# For the trillsson feature set under --sdm conda, which keeps TensorFlow away from the rest.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - av==18.1.1
      - beautifulsoup4==4.15.0
      - huggingface-hub==2.9.0
      - noisereduce==3.0.3
      - numpy==2.4.6
      - onnxruntime==1.32.0
      - praatio==6.2.2
      - psutil==7.2.2
      - pydantic==2.14.4
      - pympi-ling==1.71
      - python-calamine==0.12.0
      - scipy==1.17.1
      - soundfile==0.14.0
      - soxr==1.2.0
      - tensorflow==2.21.0
      - tqdm==4.70.2
      - webvtt-py==0.6.0
