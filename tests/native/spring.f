C     A spring whose stiffness lives in a COMMON block, so the order of calls matters.
      SUBROUTINE ASETUP(STIFF)
      DOUBLE PRECISION STIFF, K
      COMMON /STATE/ K
      K = STIFF
      END

      DOUBLE PRECISION FUNCTION ENERGY(X)
      DOUBLE PRECISION X, K
      COMMON /STATE/ K
      ENERGY = 0.5D0 * K * X * X
      END

      SUBROUTINE FORCES(X, N)
      INTEGER N, I
      DOUBLE PRECISION X(N), K
Cf2py intent(inout) X
      COMMON /STATE/ K
      DO 10 I = 1, N
         X(I) = -K * X(I)
   10 CONTINUE
      END
