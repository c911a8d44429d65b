package sim

import (
	"fmt"
	"slices"
	"strings"
)

// Wireless says where a phone offers wireless debugging. The addresses are
// only names: nothing is dialled.
type Wireless struct {
	Address               string // HOST:PORT, for connect
	PairAddress, PairCode string // if set, the phone must be paired with this code first
}

type wirelessPhone struct {
	Wireless
	phone  *Phone
	paired bool
}

// Advertise lets clients find a phone by mDNS, pair with it and connect to it.
func (s *Server) Advertise(p *Phone, w Wireless) {
	s.update(func() { s.wireless = append(s.wireless, &wirelessPhone{w, p, w.PairCode == ""}) })
}

func withPort(address string) string {
	return address + pick(strings.LastIndex(address, ":") > strings.LastIndex(address, "]"), "", ":5555")
}

func (s *Server) connect(address string) (reply string) {
	address = withPort(address)
	s.update(func() {
		switch i := slices.IndexFunc(s.wireless, func(w *wirelessPhone) bool { return w.Address == address }); {
		case i < 0:
			reply = "failed to connect to '" + address + "': Connection refused"
		case !s.wireless[i].paired:
			reply = "failed to authenticate to " + address
		default:
			reply = pick(s.plugIn(s.wireless[i].phone, address), "", "already ") + "connected to " + address
		}
	})
	return reply
}

func (s *Server) disconnect(address string) (reply string, err error) {
	s.update(func() {
		before := len(s.plugs)
		s.plugs = slices.DeleteFunc(s.plugs, func(pl *plug) bool {
			return pl.address != "" && (address == "" || pl.address == withPort(address))
		})
		if address != "" && len(s.plugs) == before {
			err = fmt.Errorf("no such device '%s'", withPort(address))
		}
	})
	return "disconnected " + pick(address == "", "everything", address), err
}

func (w *wirelessPhone) guid() string { return "adb-" + w.phone.Serial() + "-AbCdEf" }

func (s *Server) pair(request string) string {
	code, address, _ := strings.Cut(request, ":")
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.wireless {
		if w.PairCode != "" && w.PairAddress == address && w.PairCode == code {
			w.paired = true
			return fmt.Sprintf("Successfully paired to %s [guid=%s]", address, w.guid())
		}
	}
	return "Failed: Wrong password or connection was dropped."
}

func (s *Server) mdnsServices() (list string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.wireless {
		if !w.paired {
			list += w.guid() + "\t_adb-tls-pairing._tcp\t" + w.PairAddress + "\n"
		}
		list += w.guid() + "\t_adb-tls-connect._tcp\t" + w.Address + "\n"
	}
	return list
}
