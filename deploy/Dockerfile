# Any image of Debian 12.
ARG BASE=debian:12-slim

FROM $BASE AS build
# With PACKAGES=given, those in build/package are used, and nothing is compiled.
ARG PACKAGES=build
COPY . /src
RUN [ "$PACKAGES" = given ] || /src/run package

FROM $BASE
COPY --from=build /src/build/package/*.deb /tmp/packages/
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends /tmp/packages/*.deb >/dev/null \
 && apt-get clean && rm -r /tmp/packages /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home covey \
 && install -d -m 700 -o covey /state /invitation /profile
COPY deploy/compose/ /usr/local/bin/
USER covey
WORKDIR /home/covey
CMD ["covey", "demo"]
