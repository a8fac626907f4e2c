# The workspace: finops.yaml, the price book, the data folder and the exports.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: finops-workspace
spec:
  # Dagster's pods and the portal share it. For the CronJob alone, ReadWriteOnce is enough.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 100Gi
