# `finops serve`, on the workspace that the nightly run publishes to. It needs `portal` in finops.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: finops-portal
spec:
  # Any replica can answer any request, so more of them need no sticky sessions.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: finops-portal}
  template:
    metadata:
      labels: {app.kubernetes.io/name: finops-portal}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: portal
          image: registry.example/finops:0.14.0
          command: [finops, serve, --host, 0.0.0.0, --port, "8080"]
          ports:
            - {name: http, containerPort: 8080}
          # Only the client secret and the API keys. The sources' keys stay with the nightly run.
          envFrom:
            - secretRef: {name: finops-portal, optional: true}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: workspace, mountPath: /workspace, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: workspace
          persistentVolumeClaim: {claimName: finops-workspace}
        - name: tmp
          emptyDir: {}
---
# Put your ingress in front of it, with TLS.
apiVersion: v1
kind: Service
metadata:
  name: finops-portal
spec:
  selector: {app.kubernetes.io/name: finops-portal}
  ports:
    - {name: http, port: 80, targetPort: http}
