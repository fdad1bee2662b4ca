#include "textflag.h"

#define SYS_clone 56

// func clone(flags uintptr) (pid, errno uintptr)
TEXT ·clone(SB),NOSPLIT|NOFRAME,$0-24
	MOVQ	flags+0(FP), DI
	XORL	SI, SI
	XORL	DX, DX
	XORL	R10, R10
	XORL	R8, R8
	MOVL	$SYS_clone, AX
	POPQ	R12 // each process keeps the return address in a register of its own
	SYSCALL
	PUSHQ	R12
	XORL	DX, DX
	TESTQ	AX, AX
	JGE	done
	SUBQ	AX, DX
	XORL	AX, AX
done:
	MOVQ	AX, pid+8(FP)
	MOVQ	DX, errno+16(FP)
	RET
