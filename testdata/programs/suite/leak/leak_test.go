package leak

import (
	"net/http/httptest"
	"testing"
)

func TestServes(t *testing.T) {
	httptest.NewServer(nil) // the fault
}
