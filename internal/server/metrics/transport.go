package metrics

import (
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
)

const noReply = "error"

// Transport carries a forge's API calls, and counts them.
func (m *Metrics) Transport(forge string) http.RoundTripper {
	calls := m.calls.MustCurryWith(prometheus.Labels{"forge": forge})
	for _, status := range []string{"2xx", "3xx", "4xx", "5xx", noReply} {
		calls.WithLabelValues("read", status)
		calls.WithLabelValues("write", status)
	}
	pooled := http.DefaultTransport.(*http.Transport).Clone()
	pooled.MaxIdleConnsPerHost = 32
	return counting{pooled, calls}
}

type counting struct {
	next  http.RoundTripper
	calls *prometheus.CounterVec
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	kind, status := "write", noReply
	if request.Method == http.MethodGet {
		kind = "read"
	}
	reply, err := c.next.RoundTrip(request)
	if err == nil {
		status = fmt.Sprintf("%dxx", reply.StatusCode/100)
	}
	c.calls.WithLabelValues(kind, status).Inc()
	return reply, err
}
