package review

import "github.com/skillbus/skillbus/pkg/api"

// ChangeSecrets is the first thing to know of any erasure.
const ChangeSecrets = "If it held a password or a key, change that: erasing does not make it secret again."

// BeyondErasure lists the copies that an erasure does not reach.
func BeyondErasure(report api.ErasureReport) []string {
	places := []string{
		"Earlier backups",
		"What subscribers, notification destinations and a second opinion's model were sent",
		"Agents' machines, and the folder or repository that it came from",
		"The server's own log output, and disk blocks that the file system has freed",
	}
	if report.Clustered {
		places = append(places, "Each NATS node's Raft log, until its next snapshot, which NATS takes every two to three minutes")
	}
	return places
}
