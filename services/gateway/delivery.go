package gateway

import (
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

const (
	// A fleet's deliveries take turns, so that they share a few buffers. A turn
	// ends after deliveryTurn, so a client that reads slowly holds up nobody.
	deliveriesAtOnce = 64
	deliveryTurn     = 10 * time.Millisecond
)

// deliverer answers the requests of sync.
type deliverer struct {
	turns   chan struct{}
	buffers sync.Pool
}

func (gw gateway) delivery() http.Handler {
	d := &deliverer{turns: make(chan struct{}, deliveriesAtOnce), buffers: sync.Pool{New: func() any { return new(app.DeliveryBuffer) }}}
	return jsonHandler{Handler: gw.authenticated(d.deliver), answer: reflect.TypeFor[api.Delivery]()}
}

func (d *deliverer) deliver(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	if r.FormValue("reports") != "true" {
		c.NoteUnreported(r.Context())
	}
	if err := c.AwaitDelivery(r.Context(), r.FormValue("after")); err != nil {
		return err
	}
	defer d.endTurn(d.takeTurn())
	buffer := d.buffers.Get().(*app.DeliveryBuffer)
	defer d.buffers.Put(buffer)
	if err := c.EncodeDelivery(buffer, r.FormValue("project")); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(buffer.JSON)))
	setWriteTimeout(w, transferTimeout)
	// Sent from within Write, the header would double each goroutine's stack.
	_ = http.NewResponseController(w).Flush()
	_, _ = w.Write(buffer.JSON) // Only a client that has left fails these.
	return nil
}

func (d *deliverer) takeTurn() *time.Timer {
	d.turns <- struct{}{}
	return time.AfterFunc(deliveryTurn, func() { <-d.turns })
}

func (d *deliverer) endTurn(turn *time.Timer) {
	if turn.Stop() {
		<-d.turns
	}
}
