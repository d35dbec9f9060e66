#pragma once

#include <pthread.h>

namespace anyfire {

/// This thread's T, made on first use and destroyed when the thread ends. Unlike a thread_local
/// object, it is still there for the destructors of a program's own thread-local and static
/// objects.
template <class T>
T& perThread() {
    static thread_local T* instance = nullptr;
    if (instance == nullptr) {
        static const pthread_key_t key = [] {
            pthread_key_t made{};
            pthread_key_create(&made, [](void* ending) {
                instance = nullptr;
                delete static_cast<T*>(ending);
            });
            return made;
        }();
        instance = new T;
        pthread_setspecific(key, instance);
    }
    return *instance;
}

}  // namespace anyfire
