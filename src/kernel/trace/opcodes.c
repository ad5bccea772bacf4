#include "kernel/trace/opcodes.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_WITH_BRANCH_UNIT = 70, LONGEST_NAME = 32 };

/* The names are those of NVIDIA's instruction set reference; each has a space on both sides. */
static const struct {
    ws_op_kind kind;
    ws_sass_role role;
    const char *names;
} classes[] = {
    {WS_OP_IMAD, WS_SASS_PLAIN, " IMAD IMUL IMUL32I IMAD32I IMADSP XMAD IDP IDP4A "},
    {WS_OP_INT, WS_SASS_PLAIN,
     " IADD3 ISETP MOV LEA LOP3 SHF SEL PRMT PLOP3 NOP IMNMX IABS VOTE IADD IADD32I ISCADD "
     "ISCADD32I LOP LOP32I SHL SHR MOV32I BFE BFI BMSK SGXT ICMP ISET PSET PSETP CSET CSETP P2R "
     "R2P CS2R LEPC VIADD VIMNMX VIADDMNMX VIMNMX3 VABSDIFF VABSDIFF4 VADD VMAD VMNMX VSET VSETP "
     "VSHL VSHR F2FP I2FP F2IP I2IP B2R R2B CCTL CCTLL CCTLT ERRBAR PMTRIG QSPC GETLMEMBASE "
     "SETLMEMBASE SETCTAID ELECT "},
    {WS_OP_FP32, WS_SASS_PLAIN, " FFMA FADD FMUL FFMA32I FADD32I FMUL32I FSWZADD RRO "},
    {WS_OP_FCMP, WS_SASS_PLAIN, " FSETP FSEL FMNMX FSET FCMP FCHK "},
    {WS_OP_FP16, WS_SASS_PLAIN,
     " HFMA2 HADD2 HMUL2 HFMA2_32I HADD2_32I HMUL2_32I HSET2 HSETP2 HMNMX2 VHMNMX "},
    {WS_OP_FP64, WS_SASS_PLAIN, " DFMA DADD DMUL DSETP DSET DMNMX "},
    {WS_OP_SFU, WS_SASS_PLAIN, " MUFU "},
    {WS_OP_CONVERT, WS_SASS_PLAIN, " I2F F2I F2F I2I FRND POPC FLO BREV "},
    {WS_OP_SPECIAL, WS_SASS_PLAIN, " S2R LDC "},
    {WS_OP_SHUFFLE, WS_SASS_PLAIN, " SHFL MATCH MOVM "},
    {WS_OP_TENSOR, WS_SASS_PLAIN, " HMMA IMMA BMMA DMMA QMMA HGMMA IGMMA BGMMA QGMMA "},
    {WS_OP_UNIFORM, WS_SASS_PLAIN,
     " ULDC UMOV UIADD3 UIMAD USHF ULEA ULOP3 UISETP USEL UPRMT S2UR R2UR REDUX VOTEU UBMSK UBREV "
     "UCLEA UF2FP UFLO ULOP ULOP32I UP2UR UPLOP3 UPOPC UPSETP UR2UP USGXT USHL USHR ULEPC "
     "USETMAXREG "},
    {WS_OP_JUMP, WS_SASS_PLAIN, " BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET RTT BRK CONT "},
    {WS_OP_BRANCH, WS_SASS_PLAIN,
     " BSSY BSYNC BMOV BREAK WARPSYNC YIELD NANOSLEEP SSY SYNC PBK PCNT PRET PEXIT BPT RPCMOV KILL "
     "ENDCOLLECTIVE WARPGROUP "},
    {WS_OP_TEXTURE, WS_SASS_PLAIN,
     " TEX TEXS TLD TLDS TLD4 TLD4S TXD TXQ TMML SULD SUST SUATOM SURED SUQUERY "},
    {WS_OP_INT, WS_SASS_EXIT, " EXIT "},
    {WS_OP_LOAD, WS_SASS_GLOBAL, " LDG "},
    {WS_OP_STORE, WS_SASS_GLOBAL, " STG "},
    {WS_OP_ATOMIC, WS_SASS_GLOBAL, " ATOMG RED REDG "},
    {WS_OP_LOAD_ASYNC, WS_SASS_GLOBAL, " LDGSTS "},
    {WS_OP_SHARED_LOAD, WS_SASS_SHARED, " LDS LDSM "},
    {WS_OP_SHARED_STORE, WS_SASS_SHARED, " STS STSM "},
    {WS_OP_SHARED_ATOMIC, WS_SASS_SHARED, " ATOMS "},
    {WS_OP_LOAD, WS_SASS_LOCAL, " LDL "},
    {WS_OP_STORE, WS_SASS_LOCAL, " STL "},
    {WS_OP_LOAD, WS_SASS_GENERIC, " LD "},
    {WS_OP_STORE, WS_SASS_GENERIC, " ST "},
    {WS_OP_ATOMIC, WS_SASS_GENERIC, " ATOM "},
    {WS_OP_INT, WS_SASS_COMMIT, " LDGDEPBAR "},
    {WS_OP_INT, WS_SASS_AWAIT, " DEPBAR "},
    {WS_OP_BARRIER, WS_SASS_PLAIN, " BAR "},
    {WS_OP_FENCE, WS_SASS_PLAIN, " MEMBAR FENCE "},
};

static ws_op_kind refine(ws_op_kind kind, const char *opcode, uint32_t binary_version)
{
    if (kind == WS_OP_LOAD && (strstr(opcode, ".STRONG.GPU") || strstr(opcode, ".STRONG.SYS") ||
                               strstr(opcode, ".CG") || strstr(opcode, ".CV")))
        return WS_OP_LOAD_L2;
    if ((kind == WS_OP_BRANCH || kind == WS_OP_JUMP) && binary_version < FIRST_WITH_BRANCH_UNIT)
        return WS_OP_INT;
    return kind;
}

ws_sass_class ws_sass_classify(const char *opcode, uint32_t binary_version)
{
    char name[LONGEST_NAME];

    snprintf(name, sizeof name, " %.*s ", (int)strcspn(opcode, "."), opcode);
    for (size_t i = 0; i < WS_LENGTH(classes); i++)
        if (strstr(classes[i].names, name))
            return (ws_sass_class){(uint8_t)refine(classes[i].kind, opcode, binary_version),
                                   (uint8_t)classes[i].role, true};
    return (ws_sass_class){WS_OP_INT, WS_SASS_PLAIN, false};
}
