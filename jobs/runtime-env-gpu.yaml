# For GPU workers:
#   ray job submit --working-dir . --runtime-env jobs/runtime-env-gpu.yaml -- python jobs/extract.py s3://IN -o s3://OUT --device gpu
# This is requirements.txt at the versions in constraints.txt, and vLLM. It is written out because Ray caches an
# environment by this list, and would miss a change in a file that the list only names.
# The line for ray adds only the extras. Ray refuses an environment that replaces the cluster's own version.
pip:
  - accelerate==1.16.0
  - fastapi==0.136.3
  - filelock>=3.20
  - huggingface_hub>=1.31
  - llguidance>=1.7,<1.8
  - numpy>=1.26
  - peft==0.22.0
  - prometheus_client>=0.18
  - psutil>=6
  - pyarrow==27.0.0
  - ray[data,serve]==2.61.0
  - rich>=14
  - torch==2.13.0
  - transformers==5.19.0
  - vllm==0.32.0
config:
  setup_timeout_seconds: 1800  # each new node downloads gigabytes of CUDA wheels; the default is 600
excludes: [/.git, /.tools, /.venv, /docs, /out, /tests]
