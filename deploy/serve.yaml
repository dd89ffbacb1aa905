# The HTTP service on a running Ray cluster: serve deploy deploy/serve.yaml
http_options:
  # To answer other machines, change the host, and set RECIPE_MEASURES_TOKEN in every node's environment before Ray
  # starts there. Without a token they get 403, unless no_auth is true. Keep the token out of this file: the
  # cluster stores its contents.
  host: 127.0.0.1
  port: 8000

applications:
  - name: recipe-measures
    route_prefix: /
    import_path: pipeline.web.app:build
    # Fields of Settings (pipeline/settings.py), and text_model and no_auth.
    args:
      engine: auto
      device: auto  # takes what the cluster has now; gpu waits for the autoscaler
      # workers: [1, 4]  # by default, from one replica to one for each GPU, or for each node
      text_model: null  # for fill and generate; null is the default general model
      no_auth: false
    # As it stands, every node must have recipe-measures installed. `serve deploy` uploads nothing, so otherwise put
    # an archive in object storage (see Kubernetes in docs/cluster.md), and add:
    # runtime_env:
    #   working_dir: s3://CODE/recipe-measures.zip
    #   pip: [...]  # the list in jobs/runtime-env-gpu.yaml, less vllm where there is no GPU
    #   config: {setup_timeout_seconds: 1800}
