<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>ingestd</groupId>
  <artifactId>shippers</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>co.elastic.clients</groupId>
      <artifactId>elasticsearch-java</artifactId>
      <version>9.3.3</version>
    </dependency>
  </dependencies>
</project>
