// What differs between CUDA, OpenCL C and C11. LANES, the size of a group, is defined before this file.
//
//   DEVICE          starts a function; it is always inlined
//   GLOBAL, LOCAL   say where a pointer points; SHARED declares a group's memory, at the top of the STAGE
//   AT(T, address)  points into the device's heap; it needs the stage, s
//   STAGE           starts the kernel, which sees lane, GROUP, JOB and pass
//   STAGE_FOR(n)    is STAGE, with few enough registers for n groups to share a multiprocessor
//   EACH(i, n)      divides the indices below n, which must not depend on each other, among the lanes
//   BARRIER         waits for the group's lanes and their writes to shared memory
//   GLOBAL_BARRIER  also waits for their writes to global memory, which the group's lanes alone may then read
//   PREFETCH(at)    asks for global memory that the lane will soon read

#if defined(__CUDACC_RTC__)

typedef signed char i8;
typedef long long i64;
typedef unsigned long long u64;
#define HAS_F64 1
#define DEVICE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ALIGNED(bytes) __align__(bytes)
#define AT(T, address) ((T *)(address))
#define BOUNDED_STAGE(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__) stage(const u8 *__restrict__ args, i64 pass)
#define STAGE BOUNDED_STAGE(LANES)
#define STAGE_FOR(groups) BOUNDED_STAGE(LANES, groups)
#define HEAP 0
#define lane ((int)threadIdx.x)
#define GROUP ((int)blockIdx.x)
#define JOB ((int)blockIdx.y)
#if LANES == 32
#define BARRIER __syncwarp()
#else
#define BARRIER __syncthreads()
#endif
#define GLOBAL_BARRIER BARRIER
#define PREFETCH(at) asm volatile("prefetch.global.L1 [%0];" ::"l"(at))
#define UNROLL _Pragma("unroll")
#define INDEPENDENT

#elif defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

typedef char i8;
typedef long i64;
typedef unsigned long u64;
#if defined(cl_khr_fp64) && !defined(NO_F64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_F64 1
#endif
#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define AT(T, address) ((GLOBAL T *)(s->heap + (address)))
#define STAGE \
  __kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void stage(GLOBAL u8 *heap, GLOBAL const u8 *restrict args, i64 pass)
#define STAGE_FOR(groups) STAGE
#define HEAP heap
#define lane ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define JOB ((int)get_group_id(1))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define GLOBAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define PREFETCH(at)
#define UNROLL _Pragma("unroll")
#define INDEPENDENT
#define fmaf fma
#define fabsf fabs
#define rintf rint
#define log2f log2
#define atan2f atan2
#define sqrtf sqrt
#define floorf floor
#define expf exp
#define logf log
#define sinf sin
#define cosf cos

#else

// No headers are included, so that the CPU back end needs only a compiler.
typedef signed char i8;
typedef long long i64;
typedef unsigned long long u64;
typedef _Bool bool;
#define true 1
#define false 0
#define ON_CPU 1
#define HAS_F64 1
#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define SHARED __attribute__((aligned(64)))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define AT(T, address) ((T *)(address))
#define STAGE void stage(const u8 *args, i64 pass, int GROUP, int JOB)
#define STAGE_FOR(groups) STAGE
#define HEAP 0
#define lane 0
#define BARRIER
#define GLOBAL_BARRIER
#define PREFETCH(at)
#define UNROLL _Pragma("GCC unroll 16")
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define fma __builtin_fma
#define fmaf __builtin_fmaf
#define fabsf __builtin_fabsf
#define rintf __builtin_rintf
#define sqrtf __builtin_sqrtf
#define floorf __builtin_floorf
#define expf __builtin_expf
#define logf __builtin_logf
#define sinf __builtin_sinf
#define cosf __builtin_cosf

#endif

typedef unsigned char u8;
typedef short i16;
typedef int i32;
typedef unsigned int u32;
typedef float f32;

#ifdef ON_CPU
// Vectors, which may lie at any address. SHUFFLE picks elements of two by their places, counting on from a into b.
typedef f32 f32x4 __attribute__((vector_size(16), aligned(4)));
typedef f32 f32x8 __attribute__((vector_size(32), aligned(4)));
typedef f32 f32x16 __attribute__((vector_size(64), aligned(4)));
typedef i32 i32x4 __attribute__((vector_size(16), aligned(4)));
typedef i32 i32x8 __attribute__((vector_size(32), aligned(4)));
typedef i32 i32x16 __attribute__((vector_size(64), aligned(4)));
#ifdef __clang__
#define SHUFFLE(Places, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(Places, a, b, ...) __builtin_shuffle(a, b, (Places){__VA_ARGS__})
#endif
#endif

#define EACH(i, n) INDEPENDENT for (int i = lane; i < (n); i += LANES)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(count, by) (((count) + (by) - 1) / (by))

// Lets a kernel that belongs to no stage use AT.
#define OPEN_HEAP   \
  const struct {    \
    GLOBAL u8 *heap; \
  } here = {HEAP}, *s = &here

// The first parameters of a function that reads an op's inputs by itself.
#define INPUTS const Stage *s, bool checked

// A job is checked if it reads before the start of a stream, or across a change of parameters. The statement is
// compiled both ways, so that other jobs pay for neither check.
#define WITH_CHECKS(statement)    \
  if (s->job.checked) {         \
    const bool checked = true;  \
    statement;                  \
  } else {                      \
    const bool checked = false; \
    statement;                  \
  }

// Finds the parameters in force at index n, among records that each start with their first index. On the CPU it is not
// inlined: a copy for each op and each read would take most of GCC's time.
#ifdef ON_CPU
static __attribute__((noinline))
#else
DEVICE
#endif
GLOBAL const u8 *epoch_at(GLOBAL const u8 *records, int size, int count, i64 n) {
  while (count > 1) {
    int skipped = count / 2;
    bool later = *(GLOBAL const i64 *)(records + skipped * size) <= n;
    records += later ? skipped * size : 0;
    count = later ? count - skipped : skipped;
  }
  return records;
}
