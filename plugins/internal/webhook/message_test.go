package webhook

import (
	"testing"
	"time"
)

func TestTheSignatureIsThatOfStandardWebhooks(t *testing.T) {
	key, err := parseKey("whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw") // the project's published test vector
	header := signed(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", time.Unix(1614265330, 0), []byte(`{"test": 2432232314}`))
	if got, want := header.Get("webhook-signature"), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
