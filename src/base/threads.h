/* The system's threads under one set of names. Only the pool uses them. */
#ifndef SN_BASE_THREADS_H
#define SN_BASE_THREADS_H

#include <stdbool.h>

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef HANDLE sn_thread;
typedef SRWLOCK sn_lock;
typedef CONDITION_VARIABLE sn_condition;
#define SN_THREAD_RESULT DWORD WINAPI
#define SN_LOCK_INIT SRWLOCK_INIT
#define SN_CONDITION_INIT CONDITION_VARIABLE_INIT

static inline bool sn_thread_start(sn_thread *thread, LPTHREAD_START_ROUTINE run, void *data) {
    *thread = CreateThread(NULL, 0, run, data, 0, NULL);
    return *thread != NULL;
}
static inline void sn_thread_join(sn_thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
static inline void sn_thread_yield(void) { SwitchToThread(); }
static inline void sn_lock_take(sn_lock *lock) { AcquireSRWLockExclusive(lock); }
static inline void sn_lock_give(sn_lock *lock) { ReleaseSRWLockExclusive(lock); }
static inline void sn_condition_wait(sn_condition *condition, sn_lock *lock) {
    SleepConditionVariableSRW(condition, lock, INFINITE, 0);
}
static inline void sn_condition_wake_all(sn_condition *condition) { WakeAllConditionVariable(condition); }
static inline void sn_condition_destroy(sn_condition *condition, sn_lock *lock) { (void)condition, (void)lock; }

#else
#include <pthread.h>
#include <sched.h>
#include <signal.h>

typedef pthread_t sn_thread;
typedef pthread_mutex_t sn_lock;
typedef pthread_cond_t sn_condition;
#define SN_THREAD_RESULT void *
#define SN_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define SN_CONDITION_INIT PTHREAD_COND_INITIALIZER

/* The thread inherits a full mask, so the host's signals reach only its own threads. */
static inline bool sn_thread_start(sn_thread *thread, void *(*run)(void *), void *data) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}
static inline void sn_thread_join(sn_thread thread) { pthread_join(thread, NULL); }
static inline void sn_thread_yield(void) { sched_yield(); }
static inline void sn_lock_take(sn_lock *lock) { pthread_mutex_lock(lock); }
static inline void sn_lock_give(sn_lock *lock) { pthread_mutex_unlock(lock); }
static inline void sn_condition_wait(sn_condition *condition, sn_lock *lock) { pthread_cond_wait(condition, lock); }
static inline void sn_condition_wake_all(sn_condition *condition) { pthread_cond_broadcast(condition); }
static inline void sn_condition_destroy(sn_condition *condition, sn_lock *lock) {
    pthread_cond_destroy(condition);
    pthread_mutex_destroy(lock);
}
#endif

#endif
