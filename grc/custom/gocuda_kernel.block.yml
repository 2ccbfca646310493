id: gocuda_kernel
label: Kernel (gocuda)
category: '[gocuda]/Misc'
flags: [python]

parameters:
- {id: source, label: Source, dtype: _multiline, default: y = x * gain}
# A port or a parameter is there once it has a name. Each name shows the next one's field.
- {id: in1, label: Input 1, dtype: string, default: 'x', hide: part}
- &port
  id: in1_type
  label: Type
  dtype: enum
  options: [complex, float, int, short, byte]
  option_attributes: {numpy: [complex64, float32, int32, int16, uint8]}
  hide: "${'part' if in1 else 'all'}"
- {id: in2, label: Input 2, dtype: string, hide: "${'part' if in1 else 'all'}"}
- {<<: *port, id: in2_type, hide: "${'part' if in2 else 'all'}"}
- {id: in3, label: Input 3, dtype: string, hide: "${'part' if in2 else 'all'}"}
- {<<: *port, id: in3_type, hide: "${'part' if in3 else 'all'}"}
- {id: in4, label: Input 4, dtype: string, hide: "${'part' if in3 else 'all'}"}
- {<<: *port, id: in4_type, hide: "${'part' if in4 else 'all'}"}
- {id: out1, label: Output 1, dtype: string, default: 'y', hide: part}
- {<<: *port, id: out1_type, hide: "${'part' if out1 else 'all'}"}
- {id: out2, label: Output 2, dtype: string, hide: "${'part' if out1 else 'all'}"}
- {<<: *port, id: out2_type, hide: "${'part' if out2 else 'all'}"}
- {id: out3, label: Output 3, dtype: string, hide: "${'part' if out2 else 'all'}"}
- {<<: *port, id: out3_type, hide: "${'part' if out3 else 'all'}"}
- {id: out4, label: Output 4, dtype: string, hide: "${'part' if out3 else 'all'}"}
- {<<: *port, id: out4_type, hide: "${'part' if out4 else 'all'}"}
- {id: param1, label: Parameter 1, dtype: string, default: gain, hide: part}
- &param {id: param1_type, label: Type, dtype: enum, options: [float32, complex64, int32],
          option_labels: [float, complex, int], hide: "${'part' if param1 else 'all'}"}
- {id: param1_value, label: Value, dtype: raw, default: '1', hide: "${'none' if param1 else 'all'}"}
- {id: param2, label: Parameter 2, dtype: string, hide: "${'part' if param1 else 'all'}"}
- {<<: *param, id: param2_type, hide: "${'part' if param2 else 'all'}"}
- {id: param2_value, label: Value, dtype: raw, default: '1', hide: "${'none' if param2 else 'all'}"}
- {id: param3, label: Parameter 3, dtype: string, hide: "${'part' if param2 else 'all'}"}
- {<<: *param, id: param3_type, hide: "${'part' if param3 else 'all'}"}
- {id: param3_value, label: Value, dtype: raw, default: '1', hide: "${'none' if param3 else 'all'}"}
- {id: param4, label: Parameter 4, dtype: string, hide: "${'part' if param3 else 'all'}"}
- {<<: *param, id: param4_type, hide: "${'part' if param4 else 'all'}"}
- {id: param4_value, label: Value, dtype: raw, default: '1', hide: "${'none' if param4 else 'all'}"}
- {id: param5, label: Parameter 5, dtype: string, hide: "${'part' if param4 else 'all'}"}
- {<<: *param, id: param5_type, hide: "${'part' if param5 else 'all'}"}
- {id: param5_value, label: Value, dtype: raw, default: '1', hide: "${'none' if param5 else 'all'}"}
- {id: param6, label: Parameter 6, dtype: string, hide: "${'part' if param5 else 'all'}"}
- {<<: *param, id: param6_type, hide: "${'part' if param6 else 'all'}"}
- {id: param6_value, label: Value, dtype: raw, default: '1', hide: "${'none' if param6 else 'all'}"}
- {id: vlen, label: Vector Length, dtype: int, default: '1', hide: "${'part' if vlen == 1 else 'none'}"}
- {id: window, label: Window, dtype: int, default: '1', hide: "${'part' if window == 1 else 'none'}"}
- {id: state, label: State, dtype: raw, default: '{}', hide: "${'none' if state else 'part'}"}
- {id: tolerance, label: Tolerance, dtype: real, default: '0', hide: "${'part' if state else 'all'}"}
- id: device
  label: Device
  dtype: raw
  default: None
  options: [None, '"auto"', '"cpu"', '"cuda"']
  option_labels: [Default, Auto, CPU, CUDA]
  hide: ${'part' if device is None else 'none'}

inputs:
- {label: in1, dtype: '${in1_type}', vlen: '${vlen}', hide: '${not in1}'}
- {label: in2, dtype: '${in2_type}', vlen: '${vlen}', hide: '${not in2}'}
- {label: in3, dtype: '${in3_type}', vlen: '${vlen}', hide: '${not in3}'}
- {label: in4, dtype: '${in4_type}', vlen: '${vlen}', hide: '${not in4}'}

outputs:
- {label: out1, dtype: '${out1_type}', vlen: '${vlen}', hide: '${not out1}'}
- {label: out2, dtype: '${out2_type}', vlen: '${vlen}', hide: '${not out2}'}
- {label: out3, dtype: '${out3_type}', vlen: '${vlen}', hide: '${not out3}'}
- {label: out4, dtype: '${out4_type}', vlen: '${vlen}', hide: '${not out4}'}

asserts:
- ${bool(out1)}
- ${bool(in1) >= bool(in2) >= bool(in3) >= bool(in4) and bool(out2) >= bool(out3) >= bool(out4)}
- ${vlen >= 1}
- ${1 <= window <= 65536}

templates:
  imports: |-
    from gnuradio import gocuda
    import numpy
  make: |-
    <%
    def port(slot):
        return '(numpy.%s, %s)' % (context[slot + '_type'].numpy, context['vlen'])
    def param(slot):
        return 'numpy.%s(%s)' % (context[slot + '_type'], context[slot + '_value'])
    def named(stem, count, describe):
        entries = []
        for number in range(1, count + 1):
            slot = stem + str(number)
            if context[slot]():
                entries.append('%s: %s' % (context[slot], describe(slot)))
        return '{%s}' % ', '.join(entries)
    %>gocuda.kernel(
        ${repr(source())},
        inputs=${named('in', 4, port)},
        outputs=${named('out', 4, port)},
        params=${named('param', 6, param)},
        window=${window}, state=${state}, tolerance=${tolerance}, device=${device})
  callbacks:
  - ${'set_param(%s, %s)' % (param1, param1_value) if param1() else ''}
  - ${'set_param(%s, %s)' % (param2, param2_value) if param2() else ''}
  - ${'set_param(%s, %s)' % (param3, param3_value) if param3() else ''}
  - ${'set_param(%s, %s)' % (param4, param4_value) if param4() else ''}
  - ${'set_param(%s, %s)' % (param5, param5_value) if param5() else ''}
  - ${'set_param(%s, %s)' % (param6, param6_value) if param6() else ''}

documentation: |-
  A block from a line or a function of C. It fuses with its neighbours, and runs on every back end.

  Source: Statements that assign to the outputs, after any functions. Complex numbers have operators, and the parts re and im.
  Input, Output: The name that a port has in the source. Fill them in from the first on.
  Parameter: A name in the source, and its value: a number or a list. It follows a slider, and compiles nothing.
  Window: How many samples of each input the source may read: x[0], x[-1] and so on back.
  State: Variables that keep their values from sample to sample, and what they start as: {"level": 0.0}.
  Tolerance: How far the state may be from the serial result. Above 0, a GPU may run the loop across time.
  Device: Where it runs, such as "cpu" or "cuda:1". By default, where GOCUDA_DEVICE or GNU Radio's config says.

file_format: 1
