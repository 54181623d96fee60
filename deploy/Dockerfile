# From the root of the checkout: docker build -f deploy/Dockerfile -t skillbus .
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /out/ ./services/skillbus ./deploy/probe \
 && mkdir /empty

# A server only: it has no bwrap, which --wake, run and a second opinion's command need.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
ENV PATH=/usr/local/bin SKILLBUS_DATA=/data
EXPOSE 7420 7421
HEALTHCHECK --interval=5s --start-period=2m CMD ["probe", "http://127.0.0.1:7420/healthz"]
ENTRYPOINT ["skillbus"]
CMD ["serve", "--listen", "0.0.0.0:7420", "--nats-listen", "0.0.0.0:7421"]
