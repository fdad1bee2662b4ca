#include "textflag.h"

#define SYS_clone 220

// func clone(flags uintptr) (pid, errno uintptr)
TEXT ·clone(SB),NOSPLIT|NOFRAME,$0-24
	MOVD	flags+0(FP), R0
	MOVD	ZR, R1
	MOVD	ZR, R2
	MOVD	ZR, R3
	MOVD	ZR, R4
	MOVD	$SYS_clone, R8
	SVC
	MOVD	ZR, R1
	TBZ	$63, R0, done
	NEG	R0, R1
	MOVD	ZR, R0
done:
	MOVD	R0, pid+8(FP)
	MOVD	R1, errno+16(FP)
	RET
