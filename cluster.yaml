# For `ray up` on AWS: a CPU head, and spot GPU workers that exist only while a job needs them.
# Replace SECURITY_GROUP; docs/cluster.md has the steps before and after. The job:
#   ray job submit --working-dir . --runtime-env jobs/runtime-env-gpu.yaml -- python jobs/extract.py s3://IN -o s3://OUT --device gpu
cluster_name: recipe-measures
auth_mode: token
max_workers: 8  # as many as --device gpu asks for without --workers
upscaling_speed: 2.0
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false  # a stopped node still pays for its disk

auth:
  ssh_user: ubuntu

# The images bring Ray and Python. The job's runtime environment brings the rest.
docker:
  container_name: ray
  head_image: rayproject/ray:2.61.0-py311-cpu
  worker_image: rayproject/ray:2.61.0-py311-cu130  # the CUDA that vLLM's wheel is built for
  run_options:
    - --ulimit nofile=65536:65536
    - --shm-size=24g  # Ray's object store takes up to 30% of memory, and vLLM needs some beside it
    - --env HF_TOKEN_PATH=/home/ray/hf_token
  head_run_options:
    - --env RAY_JOB_START_TIMEOUT_SECONDS=2400  # the default of 900 would end a job before pip's own limit
  worker_run_options:
    - --gpus=all

# For a gated model: {"~/hf_token": "~/.cache/huggingface/token"}
file_mounts: {}

head_node_type: head
available_node_types:
  # On demand, since it runs the driver, which alone writes the output.
  head:
    resources: {CPU: 8}
    node_config:
      InstanceType: m6i.2xlarge
      IamInstanceProfile: {Name: recipe-measures-head}  # with the three policies in deploy/
      <<: &machine
        # It gives Docker and the NVIDIA driver. Ray's default image is too old for CUDA 13, which needs driver 580.
        ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-22.04/latest/ami-id
        # Your own group, which lets only your address in. The one that Ray would make opens SSH to the world.
        SecurityGroupIds: [SECURITY_GROUP]
        MetadataOptions: {HttpTokens: required}
        # Room for the machine image, Ray's image, the job's wheels and a model. If the account encrypts disks with
        # a key of its own, that key needs the rights in deploy/launch-policy.json.
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeSize: 200, VolumeType: gp3, Encrypted: true, DeleteOnTermination: true}

  # Both cards have compute capability 8.9, the least for full fp8. Two kinds make two spot pools to draw on.
  l4:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 8, GPU: 1}
    node_config:
      InstanceType: g6.2xlarge
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: recipe-measures-worker}  # with deploy/read-policy.json
      <<: *machine
  l40s:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 8, GPU: 1}
    node_config:
      InstanceType: g6e.2xlarge
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: recipe-measures-worker}
      <<: *machine

# Empty on purpose: left out, they become Ray's defaults, which install packages without a pin.
setup_commands: []
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --object-manager-port=8076 --autoscaling-config=~/ray_bootstrap_config.yaml
    --dashboard-host=127.0.0.1 --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076
