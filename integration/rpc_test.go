package integration

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

type request struct {
	Method string
	Params []any
}

type reply struct {
	Result any       `json:"result"`
	Error  *rpcError `json:"error"`
}

func (r reply) String() string {
	if r.Error != nil {
		return r.Error.Message
	}
	return fmt.Sprint(r.Result)
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func failure(err error) reply { return reply{Error: &rpcError{-32603, err.Error()}} }

// serveRPC stands where the pool expects Bitcoin Core, and returns its port.
func serveRPC(t *testing.T, answer func(request) reply) int {
	t.Helper()
	handle := func(r request) reply {
		if r.Method == "submitblock" && len(r.Params) == 0 {
			return reply{Error: &rpcError{-1, "no block"}} // the pool starts only if it gets Core's code
		}
		return answer(r)
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var one request
		var batch []request
		var replies []reply
		// An error in reading or writing means that the pool has been stopped.
		switch body, _ := io.ReadAll(r.Body); {
		case json.Unmarshal(body, &one) == nil:
			_ = json.NewEncoder(w).Encode(handle(one))
		case json.Unmarshal(body, &batch) == nil:
			for _, one := range batch {
				replies = append(replies, handle(one))
			}
			_ = json.NewEncoder(w).Encode(replies)
		default:
			w.WriteHeader(http.StatusBadRequest)
		}
	})}}
	server.Start()
	t.Cleanup(server.Close)
	return listener.Addr().(*net.TCPAddr).Port
}
