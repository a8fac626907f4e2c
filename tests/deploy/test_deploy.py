"""The deployment files, as far as they can be checked without a container engine or a cluster."""

import importlib
import re
import tomllib

import kubernetes_validate
import pytest
import yaml
from typer.main import get_command

from finops import __version__
from finops.cli.main import app
from tests.conftest import ROOT

DOCKERFILE = (ROOT / "Dockerfile").read_text()
VOLUME, CRONJOB, VALUES = (
    yaml.safe_load((ROOT / "deploy" / f"{name}.yaml").read_text()) for name in ("volume", "cronjob", "dagster-values")
)
PORTAL, SERVICE = yaml.safe_load_all((ROOT / "deploy/portal.yaml").read_text())
PORTAL_POD = PORTAL["spec"]["template"]["spec"]
[CODE] = VALUES["dagster-user-deployments"]["deployments"]
NIGHTLY_POD = CRONJOB["spec"]["jobTemplate"]["spec"]["template"]["spec"]
# The chart copies these values into a pod as they are.
CODE_POD = {
    "securityContext": CODE["podSecurityContext"],
    "volumes": CODE["volumes"],
    "containers": [
        {key: CODE[key] for key in ("name", "resources", "securityContext", "volumeMounts")}
        | {"image": "{repository}:{tag}".format(**CODE["image"])}
        | {"envFrom": [{"secretRef": secret} for secret in CODE["envSecrets"]]}
    ],
}
RUN = VALUES["runLauncher"]["config"]["k8sRunLauncher"]["runK8sConfig"]
WEBSERVER, DAEMON = VALUES["dagsterWebserver"], VALUES["dagsterDaemon"]
# The security contexts of each kind of pod, and of its containers.
CONTEXTS = {
    "nightly": (NIGHTLY_POD["securityContext"], NIGHTLY_POD["containers"][0]["securityContext"]),
    "portal": (PORTAL_POD["securityContext"], PORTAL_POD["containers"][0]["securityContext"]),
    "code": (CODE["podSecurityContext"], CODE["securityContext"]),
    "run": (RUN["podSpecConfig"]["securityContext"], RUN["containerConfig"]["securityContext"]),
    "webserver": (WEBSERVER["podSecurityContext"], WEBSERVER["securityContext"]),
    "daemon": (DAEMON["podSecurityContext"], DAEMON["securityContext"]),
}


def test_the_manifests_fit_the_kubernetes_schema():
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "finops"}, "spec": CODE_POD}
    for manifest in (VOLUME, CRONJOB, PORTAL, SERVICE, pod):
        kubernetes_validate.validate(manifest, "1.35", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(CRONJOB | {"spec": CRONJOB["spec"] | {"timezone": "UTC"}}, "1.35", strict=True)


@pytest.mark.parametrize("pod", [NIGHTLY_POD, CODE_POD, PORTAL_POD])
def test_the_pods_fit_the_image(pod):
    [container] = pod["containers"]
    assert container["image"].endswith(f"/finops:{__version__}")
    assert f"\nUSER {pod['securityContext']['runAsUser']}:" in DOCKERFILE
    assert f" FINOPS_WORKSPACE={container['volumeMounts'][0]['mountPath']} " in DOCKERFILE
    assert pod["volumes"][0]["persistentVolumeClaim"]["claimName"] == VOLUME["metadata"]["name"]


def test_the_service_reaches_the_port_that_the_portals_command_listens_on():
    [container], [port] = PORTAL_POD["containers"], SERVICE["spec"]["ports"]
    _, name, *flags = container["command"]
    asked = get_command(app).commands[name].make_context(name, flags).params
    assert {"name": port["targetPort"], "containerPort": asked["port"]} in container["ports"]
    assert SERVICE["spec"]["selector"] == PORTAL["spec"]["template"]["metadata"]["labels"]


def test_the_chart_finds_the_pipeline_and_reports_nothing():
    assert importlib.util.find_spec(CODE["codeServerArgs"][-1])
    assert "\nENTRYPOINT" not in DOCKERFILE
    assert VALUES["telemetry"] == {"enabled": False}


def test_the_chart_starts_the_code_server_that_can_reload():
    # Given both, the chart starts `dagster api grpc`, which answers a reload and does nothing.
    assert "codeServerArgs" in CODE
    assert "dagsterApiGrpcArgs" not in CODE


@pytest.mark.parametrize("name", CONTEXTS)
def test_each_pod_has_what_the_restricted_standard_requires(name):
    pod, container = CONTEXTS[name]
    assert pod["runAsNonRoot"] is True
    assert pod["runAsUser"] > 0
    assert pod["seccompProfile"] == {"type": "RuntimeDefault"}
    assert container["allowPrivilegeEscalation"] is False
    assert container["capabilities"] == {"drop": ["ALL"]}


def test_a_run_has_the_code_servers_volume_and_user():
    assert CODE["includeConfigInLaunchedRuns"] == {"enabled": True}
    assert CONTEXTS["run"] == CONTEXTS["code"]


def test_the_web_server_is_probed_on_a_port_that_needs_no_root():
    # The chart's probe does not follow the service's port.
    assert WEBSERVER["readinessProbe"]["httpGet"]["port"] == WEBSERVER["service"]["port"] >= 1024


def test_the_image_is_built_from_all_of_the_package():
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = config["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], config["project"]["readme"]}
    let_in = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    assert let_in == needed | {"pyproject.toml", "requirements.lock"}
    extras = re.search(r'"\.\[(.+)\]"', DOCKERFILE)[1].split(",")
    assert set(extras) == config["project"]["optional-dependencies"].keys() - {"dev"}
