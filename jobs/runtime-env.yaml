# For a cluster without GPUs. Submit from the repository root, where Ray reads requirements.txt:
#   ray job submit --working-dir . --runtime-env jobs/runtime-env.yaml -- python jobs/extract.py s3://IN -o s3://OUT
# Its line for ray adds only the extras. Ray refuses an environment that replaces the cluster's own version.
pip: requirements.txt
config:
  setup_timeout_seconds: 1800  # torch brings gigabytes of CUDA wheels, even to a node with no GPU
env_vars:
  RAY_JOB_STOP_WAIT_TIME_S: "120"  # for the last commit; `ray job stop` would kill the job after 3 s
excludes: [/.git, /.tools, /.venv, /docs, /out, /tests]
