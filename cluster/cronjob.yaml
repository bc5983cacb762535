# The nightly comparison in one pod. A change fails the Job, and its log says what changed.
# Set the image and the bucket, and create the secret as rayjob.yaml shows. To make or renew the baseline, run
# the same container once with `args: [--update]`.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: hfsweep-nightly
spec:
  schedule: "17 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0  # A second try that passes would hide the first.
      activeDeadlineSeconds: 3600
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: nightly
              image: hfsweep:0.2.0
              command: [/opt/hfsweep/cluster/nightly.sh]
              env:
                - {name: BASELINE, value: "s3://YOUR-BUCKET/nightly/baseline"}
                - {name: OUT, value: "s3://YOUR-BUCKET/nightly/latest"}
              envFrom:
                - secretRef: {name: hfsweep-bucket}
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {cpu: "2", memory: 6Gi}
              volumeMounts:
                - {name: object-store, mountPath: /dev/shm}
          volumes:
            - name: object-store
              emptyDir: {medium: Memory, sizeLimit: 1Gi}
