// The end of a program: its exit handlers, which include the destructors of globals.
#pragma once

#include "base.h"

typedef struct Handler {
  void (*function)(void*);
  void* argument;
  struct Handler* earlier;
} Handler;

static Handler* handlers;
static int handlers_lock;

int __cxa_atexit(void (*function)(void*), void* argument, void* library) {
  Handler* handler = allocate_state(sizeof *handler);
  acquire(&handlers_lock);
  *handler = (Handler){function, argument, handlers};
  handlers = handler;
  release(&handlers_lock);
  return 0;
}

static void call_without_argument(void* function) { ((void (*)(void))function)(); }

int atexit(void (*function)(void)) { return __cxa_atexit(call_without_argument, (void*)function, NULL); }

static Handler* take_handler(void) {
  acquire(&handlers_lock);
  Handler* handler = handlers;
  if (handler != NULL) handlers = handler->earlier;
  release(&handlers_lock);
  return handler;
}

extern void (*const __gpubmc_destructors[])(void);
extern const unsigned __gpubmc_destructor_count;

// Also what follows a return from `main`.
void __gpubmc_end_program(void) {
  for (Handler* handler; __gpubmc_refers_to("__cxa_atexit") && (handler = take_handler()) != NULL;) {
    handler->function(handler->argument);
  }
  for (unsigned at = 0; at < __gpubmc_destructor_count; ++at) __gpubmc_destructors[at]();
  end_thread();
}

_Noreturn void exit(int status) { __gpubmc_end_program(), __gpubmc_exit(); }
_Noreturn void _exit(int status) { end_thread(), __gpubmc_exit(); }
_Noreturn void _Exit(int status) { _exit(status); }
_Noreturn void quick_exit(int status) { _exit(status); }
