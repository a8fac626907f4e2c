# Values for Dagster's Helm chart. Install the chart version that equals `dagster` in requirements.lock.
telemetry:
  enabled: false

# Dagster's own history. The Secret holds the key postgresql-password.
global:
  postgresqlSecretName: dagster-postgresql-secret
generatePostgresqlPasswordSecret: false
postgresql:
  enabled: false
  postgresqlHost: postgres.example
  postgresqlUsername: dagster
  postgresqlDatabase: dagster

runLauncher:
  type: K8sRunLauncher

dagsterDaemon:
  # Marks a run whose pod has died as failed, which sends the alert.
  runMonitoring:
    enabled: true

dagster-user-deployments:
  enabled: true
  deployments:
    - name: finops
      image:
        repository: registry.example/finops
        tag: "0.7.0"
        pullPolicy: IfNotPresent
      dagsterApiGrpcArgs: [--module-name, pipelines.definitions]
      port: 3030
      # Each run's pod gets the volume, the secrets and the resources below.
      includeConfigInLaunchedRuns:
        enabled: true
      envSecrets:
        - name: finops
      podSecurityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        # The three sources are read at once, each within memory_limit.
        limits: {memory: 6Gi}
      volumes:
        - name: workspace
          persistentVolumeClaim: {claimName: finops-workspace}
      volumeMounts:
        - {name: workspace, mountPath: /workspace}
