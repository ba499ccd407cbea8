#include "client/daemon/doctor.h"

#include <openssl/http.h>
#include <openssl/ssl.h>

#include <csignal>

#include "client/data/schema.h"
#include "client/data/snapshot.h"
#include "client/policy/policy.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/link/address.h"
#include "common/link/channel.h"
#include "common/model/catalog.h"
#include "common/tls/certificates.h"
#include "common/tls/openssl.h"

namespace covey {
namespace {

constexpr int kSecondsForAStep = 4;

using Connection = std::unique_ptr<BIO, void (*)(BIO*)>;

class Examination {
 public:
  explicit Examination(const Home& home) : home_(home) {}

  std::vector<Finding> Run() && {
    Policy policy;
    Check("policy", [&] { return "its hash is " + (policy = Policy::Read(home_.policy())).Hash(); });
    Check("database", [&] { return ReadShared(policy); });
    Check("membership", [&] { return FollowLink(); });
    return std::move(findings_);
  }

 private:
  // A step that throws may first have put the blame on another subject.
  void Check(const char* subject, const std::function<std::string()>& step) {
    blame_ = subject;
    try {
      const std::string text = step();
      findings_.push_back({subject, true, text});
    } catch (const Error& error) {
      findings_.push_back({blame_, false, error.what()});
    }
  }

  template <class... Args>
  [[noreturn]] void Blame(const char* subject, fmt::format_string<Args...> message, Args&&... args) {
    blame_ = subject;
    Fail(message, std::forward<Args>(args)...);
  }

  std::string ReadShared(const Policy& policy) const {
    const v1::Catalog catalog = ReadCatalog(home_.data());
    for (const std::string& name : policy.tables.names) {
      const v1::Catalog::Entry* table = FindTable(catalog, name);
      if (table == nullptr)
        Fail("{} has no table {}, which the policy shares; make it, or unshare it", home_.data().string(), name);
      if (!table->unreadable().empty()) Fail("{} cannot be read: {}", name, table->unreadable());
      ReadData({home_.data()},
               [&](Database& database) { return database.Integer("SELECT * FROM " + FromSql(name) + " LIMIT 1"); });
    }
    return fmt::format("{} can be read, with {}", home_.data().string(),
                       Counted(Size(policy.tables.names), "shared table"));
  }

  std::string FollowLink() {
    if (!std::filesystem::exists(home_.profile()))
      Fail("this folder has joined no federation; run `covey-client join`");
    Profile profile = Profile::Read(home_.profile());
    const Address address = Address::Parse(profile.address);
    const Certificate shown =
        Handshake(profile.proxy.empty() ? Connect(address) : Tunnel(Proxy::Parse(profile.proxy), address), address);
    Judge(shown, Certificate::FromPem(profile.authority), address);
    const double coordinators_time = Renew(profile);
    // A coordinator that does not tell its time gives 0.
    if (coordinators_time > 0 && std::abs(coordinators_time - UnixTime()) > 300) {
      Blame("clock", "it says {} UTC, and the coordinator's says {}; set whichever is wrong", Now(),
            Timestamp(static_cast<int64_t>(coordinators_time)));
    }
    findings_.push_back({"clock", true, "it says " + Now() + " UTC"});
    return "the coordinator accepts this owner as " + profile.name;
  }

  static std::string Now() { return Timestamp(static_cast<int64_t>(UnixTime())); }

  // Null if it cannot be opened.
  static Connection Open(const Address& address) {
    Connection connection(BIO_new_connect(address.Text().c_str()), BIO_free_all);
    if (BIO_do_connect_retry(connection.get(), kSecondsForAStep, 20) != 1) connection.reset();
    return connection;
  }

  static std::string WhyNot() {
    const auto code = ERR_peek_error();
    const char* reason = ERR_reason_error_string(code);
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code)) return std::system_category().message(ERR_GET_REASON(code));
    return ERR_GET_REASON(code) == ERR_R_SYS_LIB ? "the name is unknown" : reason != nullptr ? reason : "no answer";
  }

  Connection Connect(const Address& address) {
    if (Connection connection = Open(address)) return connection;
    const std::string reason = WhyNot();
    for (const char* variable : {"https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"}) {
      if (std::getenv(variable) == nullptr || address.IsLoopback()) continue;
      Blame("proxy",
            "{} cannot be reached directly ({}), and {} is set; if this network needs that proxy, repeat `covey-client "
            "join` with --proxy URL",
            address.Text(), reason, variable);
    }
    Blame("address",
          "nothing answers at {} ({}); check the address in identity.toml, any firewall, and that covey-server runs",
          address.Text(), reason);
  }

  Connection Tunnel(const Proxy& proxy, const Address& address) {
    Connection connection = Open(proxy.address);
    if (!connection)
      Blame("proxy", "nothing answers at {} ({}); correct the proxy in identity.toml", proxy.address.Text(), WhyNot());
    const std::string target = address.Text();
    if (OSSL_HTTP_proxy_connect(connection.get(), target.substr(0, target.rfind(':')).c_str(),
                                std::to_string(address.port).c_str(), proxy.user.empty() ? nullptr : proxy.user.c_str(),
                                proxy.password.c_str(), kSecondsForAStep, nullptr, nullptr) != 1) {
      Blame("proxy",
            "{} opens no tunnel to {}; check its password, that it allows CONNECT to that port, and that covey-server "
            "runs",
            proxy.address.Text(), target);
    }
    findings_.push_back({"proxy", true, proxy.address.Text() + " opens a tunnel"});
    return connection;
  }

  // Verifies nothing, so that the certificate can be looked at. Nothing else is sent.
  Certificate Handshake(Connection connection, const Address& address) {
    const auto context = openssl::Own(SSL_CTX_new(TLS_client_method()), SSL_CTX_free, "start TLS");
    const Connection secure(BIO_push(BIO_new_ssl(context.get(), /*client=*/1), connection.release()), BIO_free_all);
    SSL* session = nullptr;
    BIO_get_ssl(secure.get(), &session);
    SSL_set_tlsext_host_name(session, address.host.c_str());
    const auto deadline = static_cast<time_t>(UnixTime()) + kSecondsForAStep;
    while (BIO_do_handshake(secure.get()) != 1 && BIO_should_retry(secure.get()) &&
           BIO_wait(secure.get(), deadline, 20) == 1) {
    }
    X509* shown = SSL_get1_peer_certificate(session);
    if (shown == nullptr)
      Blame("address",
            "what answers at {} does not speak TLS, so it is no coordinator; check the port in identity.toml",
            address.Text());
    findings_.push_back({"address", true, address.Text() + " answers"});
    return Certificate(shown);
  }

  void Judge(const Certificate& shown, const Certificate& authority, const Address& address) {
    if (shown.role() != role::kCoordinator) {
      Blame("proxy",
            "the certificate is no coordinator's, but that of '{}', so a proxy opens TLS on the way, or another "
            "service has this address; have {} exempted from inspection",
            shown.name(), address.Text());
    }
    if (!Verifier(authority.key()).ContentOf(shown.Der()))
      Blame("certificate",
            "the coordinator at {} belongs to another federation; if it was set up anew, join again with a new token",
            address.Text());
    if (!shown.IsFor(address.host))
      Blame("certificate",
            "it is for {}, and not for {}; dial that name, or have the admin add this one to other_addresses in "
            "coordinator.toml",
            shown.name(), address.host);
    findings_.push_back({"certificate", true, "it is this federation's"});
    if (!shown.HasBegun() || shown.ExpiresWithin(std::chrono::days(0)))
      Blame("clock", "it says {} UTC, when the coordinator's certificate is not valid; set the clock", Now());
  }

  const Home& home_;
  std::vector<Finding> findings_;
  std::string blame_;
};

}  // namespace

std::vector<Finding> Examine(const Home& home) {
  std::signal(SIGPIPE, SIG_IGN);
  return Examination(home).Run();
}

}  // namespace covey
