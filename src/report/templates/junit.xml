<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{{ name }}" tests="{{ self.count("testcase") }}" failures="{{ self.count("failure") }}" errors="{{ self.count("error") }}">
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.count("testcase") }}" failures="{{ suite.count("failure") }}" errors="{{ suite.count("error") }}" skipped="{{ suite.count("skipped") }}" time="{{ "{:.3}"|format(suite.seconds()) }}">
    <properties>
    {%- for (key, value) in suite.properties %}
      <property name="{{ key }}" value="{{ value }}"/>
    {%- endfor %}
    </properties>
    {%- for test in suite.tests %}
    <testcase classname="{{ suite.name }}" name="{{ test.name }}"
      {%- if let Some(seconds) = test.seconds %} time="{{ "{:.3}"|format(seconds) }}"{% endif %}
      {%- if test.element().is_some() || !test.remarks.is_empty() %}>
      {%- if let Some(element) = test.element() %}
      <{{ element }} type="{{ test.verdict }}" message="{{ test.message }}">{{ test.text }}</{{ element }}>
      {%- endif %}
      {%- if !test.remarks.is_empty() %}
      <system-out>{{ test.remarks }}</system-out>
      {%- endif %}
    </testcase>
      {%- else %}/>{% endif %}
    {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

