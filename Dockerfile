# One image for all four services: `sia serve gateway|extractor|ranker|annotator`.
FROM python:3.11-slim AS build

RUN python -m venv /opt/sia
COPY . /source
# SIA never starts a reasoner, so owlready2's Pellet (AGPL, with old Java libraries) is left out.
RUN /opt/sia/bin/pip install --no-cache-dir -c /source/constraints.txt /source \
    && rm -r /opt/sia/lib/python3.11/site-packages/owlready2/pellet


FROM python:3.11-slim

RUN useradd --uid 10001 --create-home sia && install -d -o sia -g sia /data
COPY --from=build /opt/sia /opt/sia
ENV PATH=/opt/sia/bin:$PATH \
    SIA_HOME=/data \
    SIA_CACHE=/home/sia/cache
USER sia

ARG PROFILE=balanced
# Naming a Redis, which is not contacted, keeps this from installing a server into the image.
RUN SIA_REDIS_URL=redis://redis sia prefetch --profile "$PROFILE" && rm -rf /home/sia/.cache

EXPOSE 8000
CMD ["sia", "serve", "gateway", "--host", "0.0.0.0"]
