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

dagsterWebserver:
  # Every pod has these two contexts, which meet the Pod Security Standard `restricted`.
  podSecurityContext: &pod
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  securityContext: &container
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
  # Not every container runtime lets a user other than root listen on the chart's port 80.
  service: {port: 8080}
  readinessProbe:
    httpGet: {path: /server_info, port: 8080}

runLauncher:
  type: K8sRunLauncher
  config:
    k8sRunLauncher:
      # A run's pod inherits no security context from the code server.
      runK8sConfig:
        podSpecConfig: {securityContext: *pod}
        containerConfig: {securityContext: *container}

dagsterDaemon:
  podSecurityContext: *pod
  securityContext: *container
  # Marks a run whose pod has died as failed, which sends the alert.
  runMonitoring:
    enabled: true

dagster-user-deployments:
  enabled: true
  deployments:
    - name: finops
      image:
        repository: registry.example/finops
        tag: "0.14.0"
        pullPolicy: IfNotPresent
      # With dagsterApiGrpcArgs instead, "Reload" in the UI would not read finops.yaml again.
      codeServerArgs: [--module-name, pipelines.definitions]
      port: 3030
      # Each run's pod gets the volume, the secrets and the resources below.
      includeConfigInLaunchedRuns:
        enabled: true
      envSecrets:
        - name: finops
      podSecurityContext: *pod
      securityContext: *container
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        # The three sources are read at once, each within memory_limit.
        limits: {memory: 6Gi}
      volumes:
        - name: workspace
          persistentVolumeClaim: {claimName: finops-workspace}
      volumeMounts:
        - {name: workspace, mountPath: /workspace}
