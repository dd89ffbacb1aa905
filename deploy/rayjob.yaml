# cluster.yaml and its job, for KubeRay 1.6 or later. Replace ACCOUNT, CODE, IN and OUT; docs/cluster.md has the steps.
# Its pods need larger disks than nodes have by default: see nodegroups.yaml. Its role needs read-policy.json and
# write-policy.json.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: recipe-measures
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::ACCOUNT:role/recipe-measures-storage
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: recipe-measures
spec:
  entrypoint: python jobs/extract.py s3://IN -o s3://OUT --device gpu
  backoffLimit: 2  # each new try resumes
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 300
  # As jobs/runtime-env-gpu.yaml, with the code from an archive, since no checkout is there to upload.
  runtimeEnvYAML: |
    working_dir: s3://CODE/recipe-measures.zip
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
      setup_timeout_seconds: 1800
    env_vars:
      RAY_JOB_STOP_WAIT_TIME_S: "120"
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions: {idleTimeoutSeconds: 300}
    headGroupSpec:
      serviceType: ClusterIP  # the dashboard stays inside the Kubernetes cluster
      rayStartParams: {disable-usage-stats: "true"}
      template:
        spec:
          serviceAccountName: recipe-measures
          containers:
            - name: ray-head
              image: rayproject/ray:2.61.0-py311-cpu
              env:
                - {name: RAY_JOB_START_TIMEOUT_SECONDS, value: "2400"}  # above setup_timeout_seconds
                - name: HF_TOKEN
                  valueFrom:
                    secretKeyRef: {name: hugging-face, key: token, optional: true}
              # KubeRay mounts a /dev/shm as large as the memory request.
              resources:
                requests: {cpu: "8", memory: 28Gi, ephemeral-storage: 50Gi}
                limits: {cpu: "8", memory: 28Gi}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: recipe-measures
            nodeSelector:
              eks.amazonaws.com/capacityType: SPOT  # with Karpenter, karpenter.sh/capacity-type: spot
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - key: node.kubernetes.io/instance-type
                          operator: In
                          values: [g6.2xlarge, g6e.2xlarge]  # an L4 or an L40S, for full fp8
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray-worker
                image: rayproject/ray:2.61.0-py311-cu130
                env:
                  - name: HF_TOKEN
                    valueFrom:
                      secretKeyRef: {name: hugging-face, key: token, optional: true}
                # Less than the node has, which leaves room for its system pods.
                resources:
                  requests: {cpu: "7", memory: 24Gi, nvidia.com/gpu: 1, ephemeral-storage: 50Gi}
                  limits: {cpu: "7", memory: 24Gi, nvidia.com/gpu: 1}
