FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
# As constraints, the lock pins what the extras need and brings none of the test tools.
RUN python -m venv /opt/finops \
    && /opt/finops/bin/pip install --no-cache-dir --constraint requirements.lock ".[celery,kubernetes,mcp,postgres,s3]"

FROM python:3.12-slim
COPY --from=build /opt/finops /opt/finops
RUN useradd --uid 10001 --user-group --home-dir /tmp finops \
    && install --directory --owner finops --group finops /workspace
ENV PATH=/opt/finops/bin:$PATH FINOPS_WORKSPACE=/workspace PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /workspace
# No ENTRYPOINT: Dagster's Helm chart passes its own command as the arguments.
CMD ["finops", "run"]
