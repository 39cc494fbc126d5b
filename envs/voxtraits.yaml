# For --sdm conda. A test keeps these versions equal to requirements.txt.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - av==18.1.1
      - beautifulsoup4==4.15.0
      - huggingface-hub==2.9.0
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - noisereduce==3.0.3
      - numpy==2.4.6
      - opensmile==2.6.0
      - pandas==3.1.2
      - praat-parselmouth==0.4.7
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - soundfile==0.14.0
      - soxr==1.2.0
      - tabulate==0.10.0
      - torch==2.13.0
      - transformers==5.27.1
