// What the kernels that go over an expression's positions share. A row is the positions along the
// innermost axis, and a unit is up to XC_UNIT of those. The host defines, for each program:
//   XC_SERIAL, XC_GROUP, XC_WIDE, XC_RANK, XC_OPERAND_COUNT, XC_SCALAR_COUNT
//   XC_INDEPENDENT     whether no position can see what another one writes
//   XC_GIVES_VALUE     whether a position gives an XcValue, for a reduction or a scatter
//   XC_GIVES_PLACE     whether it also says where that goes
//   XC_OPERANDS(X)     X(operand) for each operand
//   XC_LOADS(X), XC_INDICES(X), XC_STORES(X)   X(variable, operand, Type, form) for each such node
//   XC_NARROWS(X)      X(variable, dtype) for each store of a cast to a narrow float

// The forms: how an operand moves along a row.
#define XC_DENSE 0
#define XC_BROADCAST 1
#define XC_STRIDED 2

// The last operand is the index by which misfits are ordered.
#define XC_ORDER XC_OPERAND_COUNT

typedef struct {
  long stage;
  long unit_count;
  long steps;  // The units that a work item takes.
  long row_length;
  long settings[4];  // Their meaning is the kernel's.
  struct {
    long extent;  // The first is in units.
    uint shift;
    uint multiplier;
  } axes[XC_RANK];  // Innermost first.
  struct {
    long offset;
    long strides[XC_RANK];
  } operands[XC_OPERAND_COUNT + 1];
  ulong scalars[XC_SCALAR_COUNT + 1];
} XcPass;

typedef struct {
  uint failed;
  uint index_high;
  uint index_low;
  int node;
  ulong bits;
  ulong high_bits;
} XcFinding;

// It is passed by value and indexed by constants, so compilers keep only the parts in use.
typedef struct {
  XcPass pass;
  XC_GLOBAL uchar* memory[XC_OPERAND_COUNT + 1];
} XcArguments;

#define XC_BUFFER(k) XC_GLOBAL uchar *buffer##k,
#define XC_MEMORY(k) buffer##k + pass.operands[k].offset,
#define XC_PARAMETERS \
  XC_GLOBAL XcFinding *finding, XC_GLOBAL uchar *output, XC_OPERANDS(XC_BUFFER) XcPass pass
#define XC_ARGUMENTS {pass, {XC_OPERANDS(XC_MEMORY) 0}}

// ---- One position ----

// The first cast or subscript that refused its argument.
typedef struct {
  uint failed;
  int node;
  ulong bits;
  ulong high_bits;  // Of a complex128.
} XcMisfit;

XC_FUNCTION ulong xc_cast(ulong bits, int from, int to, int mode, int node, XcMisfit* misfit) {
  if (misfit->failed == 0) {
    misfit->node = node;
    misfit->bits = bits;
  }
  return xc_convert(bits, from, to, mode, &misfit->failed);
}

// The same for a complex dtype, or a chosen rounding.
XC_FUNCTION XcWide xc_cast_any(XcWide element, int from, int to, int mode, int rounding, uint draw,
                               int node, XcMisfit* misfit) {
  if (misfit->failed == 0) {
    misfit->node = node;
    misfit->bits = element.low;
    misfit->high_bits = element.high;
  }
  return xc_convert_any(element, from, to, mode, rounding, draw, &misfit->failed);
}

// It gives 0 for an index that is out of range, so that a gather stays inside its array.
XC_FUNCTION long xc_subscript(long index, int is_signed, long extent, int node, XcMisfit* misfit) {
  if (misfit->failed == 0) {
    misfit->node = node;
    misfit->bits = (ulong)index;
  }
  const ulong position = (ulong)index + (is_signed && index < 0 ? (ulong)extent : 0);
  misfit->failed |= position >= (ulong)extent;
  return position < (ulong)extent ? (long)position : 0;
}

#define XC_FIELD(variable, k, Type, form) Type variable;
typedef struct {
  uchar unused;
  XC_LOADS(XC_FIELD)
  XC_INDICES(XC_FIELD)
} XcInputs;

// What xc_ready_to_narrow gave, so that two positions can finish their casts in one instruction.
#define XC_READY_FIELD(variable, dtype) uint variable##_ready;
typedef struct {
  XcMisfit misfit;
  XC_STORES(XC_FIELD)
  XC_NARROWS(XC_READY_FIELD)
#if XC_GIVES_VALUE
  XcValue value;
#endif
#if XC_GIVES_PLACE
  long place;
#endif
} XcOutputs;

XC_FUNCTION XcOutputs xc_compute(XcArguments arguments, XcInputs inputs);

// ---- One unit ----

typedef struct {
  XcIndex at[XC_OPERAND_COUNT + 1];  // Where it starts in each operand.
  int count;
} XcUnit;

XC_FUNCTION XcUnit xc_locate(XcPass pass, XcIndex number) {
  XcUnit unit = {{0}};
  XC_UNROLL
  for (int axis = 0; axis < XC_RANK; ++axis) {
    const XcIndex outer = axis == XC_RANK - 1 ? 0 : XC_DIVIDE(number, pass.axes[axis]);
    XcIndex along = number - outer * (XcIndex)pass.axes[axis].extent;
    if (axis == 0) {
      along *= XC_UNIT;
      const XcIndex rest = (XcIndex)pass.row_length - along;
      unit.count = XC_UNIT > 1 && rest < XC_UNIT ? (int)rest : XC_UNIT;
    }
    XC_UNROLL
    for (int k = 0; k <= XC_OPERAND_COUNT; ++k) {
      unit.at[k] += along * (XcIndex)pass.operands[k].strides[axis];
    }
    number = outer;
  }
  return unit;
}

// The work items of a group take neighbouring units.
#define XC_GROUP_START ((XcIndex)xc_group_id() * XC_GROUP * (XcIndex)pass.steps)
#define XC_FOR_EACH_UNIT(number)                                           \
  for (XcIndex number = XC_GROUP_START + (XcIndex)xc_local_id(), step = 0; \
       step < (XcIndex)pass.steps && number < (XcIndex)pass.unit_count;    \
       number += XC_GROUP, ++step)

#if XC_SERIAL && XC_INDEPENDENT
#define XC_VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#else
#define XC_VECTORIZE _Pragma("unroll 1")
#endif

// These use the names `arguments`, `unit` and `i`, the place in the unit.
#define XC_STEP(k, Type, form)                    \
  (form == XC_DENSE       ? (XcIndex)sizeof(Type) \
   : form == XC_BROADCAST ? 0                     \
                          : (XcIndex)arguments.pass.operands[k].strides[0])
#define XC_ELEMENT(k, Type, form) \
  (*(XC_GLOBAL Type*)(arguments.memory[k] + unit.at[k] + i * XC_STEP(k, Type, form)))
#define XC_INDEX(k, form) \
  (arguments.pass.operands[k].offset + unit.at[k] + i * XC_STEP(k, long, form))

#define XC_LOAD(variable, k, Type, form) inputs.variable = XC_ELEMENT(k, Type, form);
#define XC_COUNT(variable, k, Type, form) inputs.variable = XC_INDEX(k, form);
XC_FUNCTION XcOutputs xc_compute_at(XcArguments arguments, XcUnit unit, int i) {
  XcInputs inputs = {0};
  XC_LOADS(XC_LOAD)
  XC_INDICES(XC_COUNT)
  return xc_compute(arguments, inputs);
}

// On a GPU, a whole unit of a dense operand moves in one access.
#define XC_PACKS (!XC_SERIAL && XC_UNIT > 1)
#if XC_PACKS
#define XC_DEFINE_PACK(Type)                                                 \
  typedef struct __attribute__((                                             \
      aligned(XC_UNIT * sizeof(Type) < 16 ? XC_UNIT * sizeof(Type) : 16))) { \
    Type lanes[XC_UNIT];                                                     \
  } XcPack

#define XC_LOAD_PACK(variable, k, Type, form)                                                   \
  if (form == XC_DENSE) {                                                                       \
    XC_DEFINE_PACK(Type);                                                                       \
    const XcPack pack = *(XC_GLOBAL const XcPack*)(arguments.memory[k] + unit.at[k]);           \
    XC_UNROLL for (int i = 0; i < XC_UNIT; ++i) inputs[i].variable = pack.lanes[i];             \
  } else {                                                                                      \
    XC_UNROLL for (int i = 0; i < XC_UNIT; ++i) inputs[i].variable = XC_ELEMENT(k, Type, form); \
  }
#define XC_COUNT_PACK(variable, k, Type, form) \
  XC_UNROLL for (int i = 0; i < XC_UNIT; ++i) inputs[i].variable = XC_INDEX(k, form);

XC_FUNCTION void xc_compute_pack(XcArguments arguments, XcUnit unit, XcOutputs* outputs) {
  XcInputs inputs[XC_UNIT] = {{0}};
  XC_LOADS(XC_LOAD_PACK)
  XC_INDICES(XC_COUNT_PACK)
  XC_UNROLL
  for (int i = 0; i < XC_UNIT; ++i) outputs[i] = xc_compute(arguments, inputs[i]);
}
#endif
