package hostpattern

import (
	"slices"
	"strings"
)

// IsTelemetry reports whether a host, with or without its port, is one that tools
// report to or ask for updates in passing, and work without.
func IsTelemetry(host string) bool {
	host, _, _ = strings.Cut(host, ":")
	labels := strings.FieldsFunc(host, func(r rune) bool { return r == '.' || r == '-' })
	if slices.Contains(labels, "telemetry") {
		return true
	}
	return slices.ContainsFunc(strings.Fields(`
		checkpoint.prisma.io checkpoint-api.hashicorp.com dc.services.visualstudio.com applicationinsights.azure.com
		events.data.microsoft.com scarf.sh google-analytics.com api.segment.io posthog.com ingest.sentry.io ingest.us.sentry.io
		analytics.brew.sh sparrow.cloudflare.com update.googleapis.com clients2.google.com clientservices.googleapis.com
		optimizationguide-pa.googleapis.com content-autofill.googleapis.com android.clients.google.com mtalk.google.com gvt1.com
		ab.chatgpt.com statsig.anthropic.com datadoghq.com play.googleapis.com rum.aliyuncs.com iojs.org`),
		func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) })
}
