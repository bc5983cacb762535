# One image for the head, the workers and the nightly job, so that their versions agree.
#   docker build --file cluster/Dockerfile --tag hfsweep:0.2.0 .
FROM python:3.11-slim-bookworm

# LightGBM needs libgomp, and KubeRay's health probes need wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 wget \
    && rm -rf /var/lib/apt/lists/*

# By name, so that no data file or run of yours ends up in the image.
WORKDIR /opt/hfsweep
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY hfsweep hfsweep
COPY sweeps sweeps
RUN pip install --no-cache-dir --constraint constraints.txt ".[cluster]"
COPY cluster/nightly.sh cluster/
COPY reports/baseline reports/baseline

# The file keeps a head from asking cloud metadata services.
RUN useradd --create-home --uid 1000 hfsweep \
    && echo '{}' > /home/hfsweep/ray_bootstrap_config.yaml
# A head that has somewhere to report to says there that its reports are off.
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=none
USER 1000
WORKDIR /home/hfsweep
CMD ["hfsweep", "--help"]
