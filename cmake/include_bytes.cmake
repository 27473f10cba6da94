# relume_include_bytes(TEXT NAME FILE TYPE) appends C++ that gives a file's content as the TYPEs from NAME to NAME_end.
function(relume_include_bytes text name file type)
  set(section ".rodata")
  if(WIN32)
    set(section ".rdata")
  endif()
  string(APPEND ${text}
         "asm(\".section ${section}\\n.balign 256\\n${name}:\\n.incbin \\\"${file}\\\"\\n${name}_end:\\n.text\");\n"
         "extern \"C\" const ${type} ${name}[], ${name}_end[];\n")
  set(${text} "${${text}}" PARENT_SCOPE)
endfunction()
