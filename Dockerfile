# Any image with Go 1.26 or later, and any Debian or Ubuntu whose git is 2.39 or later.
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY scripts/build scripts/
COPY cmd cmd
COPY internal internal
ARG VERSION=devel
RUN scripts/build "$VERSION" /out

FROM ${BASE_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      bubblewrap ca-certificates git openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && dpkg --compare-versions "$(git --version | cut -d' ' -f3)" ge 2.39 \
 && groupadd --gid 10001 landbot \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/landbot --shell /usr/sbin/nologin landbot \
 && install -d -o 10001 -g 10001 -m 0700 /var/lib/landbot \
 && install -d /etc/landbot
COPY --from=build /out/landbot /out/pre-receive /usr/local/bin/

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# landbot looks for landbot.yaml here.
WORKDIR /etc/landbot
VOLUME /var/lib/landbot
EXPOSE 8080 8081
# tini reaps what git leaves behind. It signals only landbot, which lets a push finish.
ENTRYPOINT ["tini", "--", "landbot"]
CMD ["serve"]
