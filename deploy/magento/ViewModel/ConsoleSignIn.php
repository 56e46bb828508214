<?php

declare(strict_types=1);

namespace Storehand\Companion\ViewModel;

use Magento\Backend\Model\Auth\Session;
use Magento\Backend\Model\UrlInterface;
use Magento\Csp\Model\Collector\DynamicCollector;
use Magento\Csp\Model\Policy\FetchPolicy;
use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\AuthorizationInterface;
use Magento\Framework\View\Element\Block\ArgumentInterface;
use Storehand\Companion\Model\Identity\Account;
use Storehand\Companion\Model\Identity\Accounts;
use Storehand\Companion\Model\Identity\SignIns;
use Storehand\Companion\Model\OptionalModules;

/**
 * The form that takes the signed-in admin to the console.
 */
class ConsoleSignIn implements ArgumentInterface
{
    private const ORIGIN = '#^(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?(?:/|$)#D';

    public function __construct(
        private readonly ScopeConfigInterface $config,
        private readonly Session $session,
        private readonly UrlInterface $urls,
        private readonly AuthorizationInterface $authorization,
        private readonly Accounts $accounts,
        private readonly SignIns $signIns,
        private readonly OptionalModules $modules,
    ) {
    }

    /**
     * Null until a usable address has been configured.
     */
    public function console(): ?string
    {
        return $this->originOf((string) $this->config->getValue('storehand/console/url'));
    }

    /**
     * Null for an admin who may not change the configuration.
     */
    public function settingsUrl(): ?string
    {
        return $this->authorization->isAllowed('Storehand_Companion::config')
            ? $this->urls->getUrl('adminhtml/system_config/edit', ['section' => 'storehand'])
            : null;
    }

    public function admin(): Account
    {
        return $this->accounts->admin((int) $this->session->getUser()->getId());
    }

    /**
     * A new assertion. The page's Content-Security-Policy is widened so that it can be posted to the console.
     */
    public function assertionFor(string $console): string
    {
        if ($this->modules->has('Magento_Csp')) {
            $this->modules->get(DynamicCollector::class)->add(new FetchPolicy('form-action', false, [$console]));
        }
        $adminPanel = (string) $this->originOf($this->urls->getUrl('*/*/*'));
        return $this->signIns->issue($this->admin(), $adminPanel, $console);
    }

    /**
     * As a browser would write it.
     */
    private function originOf(string $url): ?string
    {
        if (!preg_match(self::ORIGIN, strtolower(trim($url)), $parts)) {
            return null;
        }
        [, $scheme, $host, $port] = $parts + [3 => ''];
        return in_array($port, ['', $scheme === 'https' ? '443' : '80'], true)
            ? "$scheme://$host"
            : "$scheme://$host:$port";
    }
}
