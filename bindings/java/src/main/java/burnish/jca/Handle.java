package burnish.jca;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;

/** Owns a native key, and frees it once it is destroyed or unreachable, and no call is using it. */
final class Handle {
    interface Call<T> {
        T on(long address) throws Refusal;
    }

    private static final Cleaner CLEANER = Cleaner.create();

    /** The owner counts as one user. */
    private record Users(long address, AtomicInteger count) implements Runnable {
        @Override
        public void run() {
            if (count.decrementAndGet() == 0) {
                Native.free(address);
            }
        }
    }

    private final Users users;
    private final Cleaner.Cleanable ownership;
    private volatile boolean isDestroyed;

    /** The collector cannot see native memory, and without this would let gigabytes of keys pile up. */
    private final byte[] ballast;

    Handle(long address, int nativeBytes) {
        users = new Users(address, new AtomicInteger(1));
        ownership = CLEANER.register(this, users);
        ballast = new byte[nativeBytes];
    }

    <T> T use(Call<T> call) throws Refusal {
        if (isDestroyed || users.count.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw new Refusal("the key has been destroyed");
        }
        try {
            return call.on(users.address);
        } finally {
            users.run();
            Reference.reachabilityFence(this);
        }
    }

    void destroy() {
        isDestroyed = true;
        ownership.clean();
    }

    boolean isDestroyed() {
        return isDestroyed;
    }
}
