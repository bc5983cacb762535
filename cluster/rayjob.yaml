# A sweep on a Ray cluster that lasts as long as the job. Needs KubeRay 1.6 or later.
# Set the image and the bucket, then:
#   kubectl create secret generic hfsweep-bucket --from-literal=AWS_ACCESS_KEY_ID=... \
#     --from-literal=AWS_SECRET_ACCESS_KEY=... --from-literal=AWS_DEFAULT_REGION=...
#   kubectl apply --filename cluster/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: hfsweep
spec:
  # Each retry is a new cluster, and continues from what the bucket holds.
  entrypoint: hfsweep run papers --out s3://YOUR-BUCKET/runs/papers
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    rayVersion: "2.61.0"  # That of the image.
    enableInTreeAutoscaling: true
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # The driver runs here, out of reach of a learner that takes all memory.
      template:
        spec:
          containers:
            - name: head
              image: hfsweep:0.2.0
              envFrom:  # Only the driver writes, so only the head has the keys.
                - secretRef: {name: hfsweep-bucket}
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {cpu: "2", memory: 6Gi}
    workerGroupSpecs:
      - groupName: workers
        replicas: 4
        minReplicas: 1
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: hfsweep:0.2.0
                resources:
                  requests: {cpu: "4", memory: 8Gi}
                  limits: {cpu: "4", memory: 8Gi}
