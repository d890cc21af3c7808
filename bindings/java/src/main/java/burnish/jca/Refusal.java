package burnish.jca;

import java.security.GeneralSecurityException;

/** The library refused an argument. Callers turn it into the exception that the JCA prescribes. */
final class Refusal extends GeneralSecurityException {
    Refusal(String message) {
        super(message);
    }
}
