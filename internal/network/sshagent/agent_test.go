package sshagent

import (
	"bytes"
	"net"
	"slices"
	"testing"
)

// holder is an agent with some keys, which agrees to everything and records what it is asked.
func holder(t testing.TB, asked *[]byte, keys ...string) net.Conn {
	near, far := net.Pipe()
	t.Cleanup(func() { near.Close() })
	go func() {
		for request := receive(far); request != nil; request = receive(far) {
			*asked = append(*asked, request[0])
			response := []byte{signResponse}
			if request[0] == listRequest {
				response = []byte{listResponse, 0, 0, 0, byte(len(keys))}
				for _, k := range keys {
					response = appendString(appendString(response, []byte(k)), nil)
				}
			}
			_ = send(far, response)
		}
	}()
	return near
}

func signing(key, data string) []byte {
	return appendString(appendString([]byte{signRequest}, []byte(key)), []byte(data))
}

func TestListsAndSignsForSeveralAgents(t *testing.T) {
	var first, second []byte
	upstreams := []net.Conn{holder(t, &first, "a", "b"), holder(t, &second, "b", "c")}
	if list := answer([]byte{listRequest}, upstreams); list[4] != 3 || bytes.Count(list, []byte("b")) != 1 {
		t.Errorf("the list is %q", list)
	}
	for key, want := range map[string]byte{"c": signResponse, "d": failure} {
		if got := answer(signing(key, "data"), upstreams); got[0] != want {
			t.Errorf("signing with %s gave %d", key, got[0])
		}
	}
	if slices.Contains(first, signRequest) {
		t.Error("an agent was asked to sign with a key that it does not have")
	}
}

func FuzzNothingElseReachesTheUsersAgent(f *testing.F) {
	const addKey, removeAll, addProvider, lock = 17, 19, 20, 22
	for _, request := range [][]byte{{addKey}, {removeAll}, {addProvider}, {lock}, appendString([]byte{extension}, []byte("other")), signing("a", "login"), {signRequest, 255, 255, 255, 255}} {
		f.Add(request)
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		if len(request) == 0 || bytes.Contains(request, []byte("session-bind")) {
			return
		}
		var asked []byte
		answer(request, []net.Conn{holder(t, &asked, "a")})
		if len(bytes.Trim(asked, string([]byte{listRequest, signRequest}))) > 0 {
			t.Errorf("%q led to the requests %v", request, asked)
		}
	})
}
