package live

import (
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// Notes shows who is editing each clinical note.
type Notes struct{ editing, drafts sync.Map }

type presence struct {
	notes *Notes
	note  string
	left  chan struct{}
}

func (p *presence) renew() {
	t := time.NewTicker(20 * time.Second)
	defer t.Stop()
	for {
		p.notes.editing.Store(p.note, time.Now())
		select {
		case <-t.C:
		case <-p.left:
			p.notes.editing.Delete(p.note)
			return
		}
	}
}

// Edit saves drafts for as long as the editor is open.
func (n *Notes) Edit(w http.ResponseWriter, r *http.Request) {
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	p := &presence{n, r.FormValue("note"), make(chan struct{})}
	go p.renew()
	for {
		_, draft, err := conn.ReadMessage()
		if websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			close(p.left)
		}
		if err != nil {
			return
		}
		n.drafts.Store(p.note, draft)
	}
}
