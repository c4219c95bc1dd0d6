//! The functions that a device provides, by name, and the SPIR-V extensions that some of them need.
//!
//! LLVM's back end recognises an OpenCL C builtin only by its mangled name, outside any namespace. It leaves any
//! other undefined function as an import, which IGC accepts without resolving it.

use std::{collections::BTreeSet, sync::LazyLock};

use super::mangling::{self, base_name};

/// OpenCL C 1.2 to 3.0, with the Khronos and Intel extensions. `{a,b}` stands for each of its choices.
const OPENCL: &str = "
    get_{work_dim,num_groups,group_id,global_offset,enqueued_local_size} get_{global,local}_{size,id,linear_id}
    {a,}{cos,sin,tan}{,h,pi} atan2{,pi} cbrt ceil copysign erf{,c} exp{,2,10,m1} fabs fdim floor fma fmax fmin fmod
    fract frexp hypot ilogb ldexp lgamma{,_r} log{,2,10,1p,b} mad {max,min}mag modf nan nextafter pow{,n,r} remainder
    remquo rint rootn round {r,}sqrt sincos tgamma trunc
    {half,native}_{cos,divide,exp,exp2,exp10,log,log2,log10,powr,recip,rsqrt,sin,sqrt,tan}
    abs{,_diff} {add,sub,mad}_sat {r,}hadd clamp clz ctz {mad,mul}{_hi,24} max min rotate upsample popcount
    degrees mix radians {smooth,}step sign cross dot {fast_,}{distance,length,normalize}
    is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater,finite,inf,nan,normal,ordered,unordered}
    signbit any all {bit,}select shuffle{,2} printf
    convert_{u,}{char,short,int,long}{,2,3,4,8,16}{,_sat}{,_rte,_rtz,_rtp,_rtn}
    convert_{half,float,double}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}
    v{load,store}{2,3,4,8,16} vload{,a}_half{,2,3,4,8,16} vstore{,a}_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}
    {,work_group_,sub_group_}barrier {,read_,write_}mem_fence get_fence to_{global,local,private}
    async_work_group_{,strided_}copy wait_group_events prefetch
    {atom,atomic}_{add,sub,xchg,inc,dec,cmpxchg,min,max,and,or,xor} atomic_{init,work_item_fence}
    atomic_fetch_{add,sub,or,xor,and,min,max}{,_explicit}
    atomic_{store,load,exchange,compare_exchange_strong,compare_exchange_weak,flag_test_and_set,flag_clear}{,_explicit}
    {read,write}_image{f,i,ui,h}
    get_image_{width,height,depth,dim,array_size,num_mip_levels,num_samples,channel_data_type,channel_order}
    {work,sub}_group_{all,any,broadcast}
    {work_group,sub_group,sub_group_non_uniform}_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}
    {work_group,sub_group_non_uniform}_{reduce,scan_inclusive,scan_exclusive}_{mul,and,or,xor}
    {work_group,sub_group_non_uniform}_{reduce,scan_inclusive,scan_exclusive}_logical_{and,or,xor}
    sub_group_clustered_reduce_{add,mul,min,max,and,or,xor,logical_and,logical_or,logical_xor}
    get_{,max_}sub_group_size get_{,enqueued_}num_sub_groups get_sub_group_{,local_}id
    get_sub_group_{eq,ge,gt,le,lt}_mask
    sub_group_{elect,broadcast_first,inverse_ballot} sub_group_non_uniform_{all,any,all_equal,broadcast}
    sub_group_ballot{,_bit_extract,_bit_count,_inclusive_scan,_exclusive_scan,_find_lsb,_find_msb}
    sub_group_shuffle{,_xor,_up,_down} sub_group_{,clustered_}rotate
    is_valid_{reserve_id,event} ndrange_{1,2,3}D enqueue_marker {retain,release,create_user}_event
    set_user_event_status capture_event_profiling_info get_default_queue
    bitfield_{insert,extract_signed,extract_unsigned} bit_reverse
    dot_acc_sat dot_{,acc_sat_}4x8packed_{uu_uint,ss_int,us_int,su_int}
    clock_read_{,hilo_}{device,work_group,sub_group}
    intel_sub_group_shuffle{,_down,_up,_xor} intel_sub_group_broadcast
    intel_sub_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}
    intel_sub_group_{,media_}block_{read,write}{,_uc,_us,_ui,_ul}{,2,4,8,16}
    intel_sub_group_block_prefetch_{uc,us,ui,ul}{,2,4,8,16}
    intel_work_group_barrier_{arrive,wait} intel_sub_group_ime_ref_window_size
    intel_convert_bfloat16{_as_ushort,2_as_ushort2,3_as_ushort3,4_as_ushort4,8_as_ushort8,16_as_ushort16}
    intel_convert_as_bfloat16{_float,2_float2,3_float3,4_float4,8_float8,16_float16}
";

/// What clang calls without mangling.
const UNMANGLED: &str = "
    printf __translate_sampler_initializer __to_{global,local,private}
    __{read,write}_pipe_{2,4}{,_bl} __{,work_group_,sub_group_}{reserve,commit}_{read,write}_pipe
    __get_pipe_{num,max}_packets_{ro,wo} __enqueue_kernel_{basic,basic_events,varargs,events_varargs}
    __get_kernel_{work_group_size,preferred_work_group_size_multiple}_impl
    __get_kernel_{max_sub_group_size,sub_group_count}_for_ndrange_impl
";

/// The builtins that need an extension, by how their names start.
const EXTENSIONS: &[(&str, &str)] = &[
    ("SPV_INTEL_2d_block_io", "__spirv_Subgroup2DBlock"),
    ("SPV_INTEL_bfloat16_conversion", "intel_convert_ __spirv_Convert{FToBF16,BF16ToF}INTEL"),
    ("SPV_INTEL_media_block_io", "intel_sub_group_media_block_ __spirv_SubgroupImageMediaBlock"),
    ("SPV_INTEL_split_barrier", "intel_work_group_barrier_ __spirv_ControlBarrier{Arrive,Wait}INTEL"),
    ("SPV_INTEL_subgroup_matrix_multiply_accumulate", "__spirv_SubgroupMatrixMultiplyAccumulateINTEL"),
    (
        "SPV_INTEL_subgroups",
        "intel_sub_group_{shuffle,block_read,block_write} __spirv_Subgroup{Shuffle,Block,ImageBlock}",
    ),
    ("SPV_INTEL_tensor_float32_conversion", "__spirv_RoundFToTF32INTEL"),
    ("SPV_KHR_bit_instructions", "bitfield_ bit_reverse __spirv_Bit{Field,Reverse}"),
    ("SPV_KHR_cooperative_matrix", "__spirv_CooperativeMatrix{Load,Store,MulAdd,Length}KHR"),
    (INTEGER_DOT_PRODUCT, "dot_ __spirv_DotAccSat"),
    ("SPV_KHR_shader_clock", "clock_read_ __spirv_ReadClockKHR"),
    ("SPV_KHR_subgroup_rotate", "sub_group_{,clustered_}rotate"),
    (
        "SPV_KHR_uniform_group_instructions",
        "work_group_{reduce,scan_inclusive,scan_exclusive}_{mul,and,or,xor,logical_} \
         __spirv_Group{IMul,FMul,Bitwise,Logical}",
    ),
];
const INTEGER_DOT_PRODUCT: &str = "SPV_KHR_integer_dot_product";

/// Who provides a builtin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// Every consumer of SPIR-V, given the extension if [`extension_of`] names one.
    Standard,
    /// Only Intel's.
    Intel,
    /// Nobody: clang declares it, but the back end leaves an import that IGC 1.0.12504 does not resolve.
    Nobody,
}

/// `None` if this symbol is no builtin.
pub fn provider_of(symbol: &str) -> Option<Provider> {
    static UNMANGLED_NAMES: LazyLock<BTreeSet<String>> = LazyLock::new(|| expand(UNMANGLED).collect());
    let name = base_name(symbol);
    let starts_with = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    if starts_with(&["llvm.genx.GenISA.", "__builtin_IB_", "__builtin_spirv_", "__bindless_sampler_initializer"]) {
        return Some(Provider::Intel);
    }
    if name.starts_with("__spirv_") || UNMANGLED_NAMES.contains(symbol) {
        return Some(if name.contains("INTEL") { Provider::Intel } else { Provider::Standard });
    }
    let is_builtin = name != symbol && is_opencl_name(name) && takes_builtin_types(symbol);
    is_builtin.then(|| match () {
        () if starts_with(&["intel_sub_group_block_prefetch"]) => Provider::Nobody,
        () if starts_with(&["intel_"]) => Provider::Intel,
        () => Provider::Standard,
    })
}

pub fn is_printf(symbol: &str) -> bool {
    matches!(base_name(symbol), "printf" | "__spirv_ocl_printf")
}

/// Whether OpenCL C has a builtin of this name, before mangling.
pub fn is_opencl_name(name: &str) -> bool {
    static NAMES: LazyLock<BTreeSet<String>> = LazyLock::new(|| expand(OPENCL).collect());
    NAMES.contains(name) || name.starts_with("intel_sub_group_avc_")
}

/// Tells a builtin from a user's C++ overload or template of the same name, such as `max(Point, Point)`.
fn takes_builtin_types(symbol: &str) -> bool {
    const STARTS: &[&str] = &["ocl_", "memory_order", "memory_scope", "ndrange_t", "intel_", "__spirv", "clk_", "cl_"];
    let is_builtin_type = |name: &&str| STARTS.iter().any(|start| name.starts_with(start));
    mangling::named_types(symbol).is_some_and(|names| names.iter().all(is_builtin_type))
}

/// The SPIR-V extension that a call of this builtin needs.
pub fn extension_of(symbol: &str) -> Option<&'static str> {
    static STARTS: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
        EXTENSIONS.iter().flat_map(|&(extension, starts)| expand(starts).map(move |start| (start, extension))).collect()
    });
    provider_of(symbol)?;
    // `dot` is a core instruction, except on vectors of `char` and `uchar`.
    if ["_Z3dotDv4_c", "_Z3dotDv4_h"].iter().any(|start| symbol.starts_with(start)) {
        return Some(INTEGER_DOT_PRODUCT);
    }
    STARTS.iter().find(|(start, _)| base_name(symbol).starts_with(start)).map(|&(_, extension)| extension)
}

/// The names that a list of patterns stands for.
fn expand(patterns: &str) -> impl Iterator<Item = String> {
    patterns.split_whitespace().flat_map(|pattern| {
        // Text outside braces has no comma, so it is a choice of one.
        pattern.split(['{', '}']).fold(vec![String::new()], |starts, choices| {
            starts.iter().flat_map(|start| choices.split(',').map(move |choice| format!("{start}{choice}"))).collect()
        })
    })
}
