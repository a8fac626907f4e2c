# `finops run` and then `finops send`, each night, without a Dagster server.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: finops
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 21600
      # Bad configuration does not mend itself.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {operator: In, values: [2]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: finops
              image: registry.example/finops:0.14.0
              command: [sh, -c, finops run && finops send]
              envFrom:
                - secretRef: {name: finops, optional: true}
              resources:
                requests: {cpu: "1", memory: 2Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: workspace, mountPath: /workspace}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: workspace
              persistentVolumeClaim: {claimName: finops-workspace}
            - name: tmp
              emptyDir: {}
