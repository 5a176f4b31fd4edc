// Package reconciler runs the scheduled work: it claims what is due and hands it
// on. It has no leader, and runs on any number of replicas at once.
package reconciler

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

// Reconciler is a schedule of jobs.
type Reconciler struct {
	cron    *cron.Cron
	log     *slog.Logger
	running context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
}

// New makes an empty schedule.
func New(log *slog.Logger) *Reconciler {
	cronLog := cron.PrintfLogger(slog.NewLogLogger(log.Handler(), slog.LevelError))
	// In the other order, one panic would leave its job marked as running for good.
	r := &Reconciler{cron: cron.New(cron.WithChain(cron.SkipIfStillRunning(cron.DiscardLogger), cron.Recover(cronLog))), log: log}
	r.running, r.stop = context.WithCancel(context.Background())
	return r
}

// Every schedules a job, which never overlaps itself. Its context ends at Stop.
// The function returned takes it off the schedule.
func (r *Reconciler) Every(interval time.Duration, name string, job func(context.Context) error) (remove func()) {
	entry := r.cron.Schedule(cron.Every(interval), cron.FuncJob(func() { r.report(name, job(r.running)) }))
	return func() { r.cron.Remove(entry) }
}

func (r *Reconciler) report(job string, err error) {
	if err != nil && r.running.Err() == nil {
		r.log.Error("job failed", "job", job, "error", err)
	}
}

// Start begins the schedule.
func (r *Reconciler) Start() { r.cron.Start() }

// Stop claims no more, and waits for the work under way.
func (r *Reconciler) Stop() {
	r.stop()
	<-r.cron.Stop().Done()
	r.work.Wait()
}
