module example.com/provisioner

go 1.26

require (
	github.com/gorilla/websocket v1.5.0
	golang.org/x/sync v0.1.0
	golang.org/x/time v0.3.0
)
