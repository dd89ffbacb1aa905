# For GPU workers:
#   ray job submit --working-dir . --runtime-env jobs/runtime-env-gpu.yaml -- python jobs/extract.py s3://IN -o s3://OUT --device gpu
# This is requirements.txt at the versions in constraints.txt, and vLLM. It is written out because Ray caches an
# environment by this list, and would miss a change in a file that the list only names.
# The line for ray adds only the extras. Ray refuses an environment that replaces the cluster's own version.
pip:
  - accelerate==1.16.0
  - babel==2.19.0
  - botocore>=1.40
  - chardet==7.8.0
  - defusedxml>=0.7
  - fastapi==0.136.3
  - filelock>=3.20
  - google-cloud-storage>=3
  - huggingface_hub>=1.31
  - json-repair==0.64.11
  - llguidance>=1.7,<1.8
  - markdown-it-py==4.4.0
  - numpy>=1.26
  - openpyxl==3.1.5
  - peft==0.22.0
  - prometheus_client>=0.18
  - psutil>=6
  - pyarrow==27.0.0
  - pycld2==0.42
  - pydantic>=2.10
  - PyYAML>=6
  - ray[data,serve]==2.61.0
  - requests>=2.32
  - rich>=14
  - safetensors>=0.4
  - selectolax==1.0.2
  - tenacity>=9
  - tokenizers>=0.22
  - torch==2.13.0
  - transformers==5.19.0
  - unicode-rbnf==2.4.1
  - urllib3>=2
  - vllm==0.32.0
config:
  setup_timeout_seconds: 1800  # each new node downloads gigabytes of CUDA wheels; the default is 600
env_vars:
  RAY_JOB_STOP_WAIT_TIME_S: "120"  # for the last commit; `ray job stop` would kill the job after 3 s
excludes: [/.git, /.tools, /.venv, /docs, /out, /tests]
