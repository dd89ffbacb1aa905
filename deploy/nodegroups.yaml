# The nodes for rayjob.yaml. Replace CLUSTER and REGION, then: eksctl create nodegroup --config-file deploy/nodegroups.yaml
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: CLUSTER, region: REGION}
managedNodeGroups:
  - name: recipe-measures-head
    instanceTypes: [m6i.4xlarge]
    minSize: 0
    desiredCapacity: 0
    maxSize: 1
    volumeSize: 200  # for Ray's image, the job's wheels and a model
    volumeEncrypted: true
    propagateASGTags: true
    tags:
      # While a group has no node, the autoscaler learns the size of its disk from this.
      k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage: 170Gi
  - name: recipe-measures-gpu
    instanceTypes: [g6.2xlarge, g6e.2xlarge]
    spot: true
    minSize: 0
    desiredCapacity: 0
    maxSize: 8
    volumeSize: 200
    volumeEncrypted: true
    taints:
      - {key: nvidia.com/gpu, value: "true", effect: NoSchedule}
    propagateASGTags: true
    tags:
      k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage: 170Gi
