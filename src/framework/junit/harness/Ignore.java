package org.junit;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Tests are compiled against this in the place of JUnit's, so that it leaves no mark and they run. */
@Retention(RetentionPolicy.SOURCE)
public @interface Ignore {
    String value() default "";
}
