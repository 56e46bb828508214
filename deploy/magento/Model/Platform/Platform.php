<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform;

use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\App\DeploymentConfig;
use Magento\Framework\App\Filesystem\DirectoryList;
use Magento\Framework\App\ProductMetadataInterface;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\App\State;
use Storehand\Companion\Api\Data\Platform\Installation;
use Storehand\Companion\Api\PlatformInterface;
use Storehand\Companion\Model\OptionalModules;

class Platform implements PlatformInterface
{
    public function __construct(
        private readonly Backends $backends,
        private readonly ProductMetadataInterface $product,
        private readonly State $state,
        private readonly DirectoryList $directories,
        private readonly DeploymentConfig $deployment,
        private readonly ScopeConfigInterface $settings,
        private readonly ResourceConnection $database,
        private readonly OptionalModules $modules,
    ) {
    }

    public function getBackends(array $names = []): array
    {
        return $this->backends->probe($names);
    }

    public function getInstallation(): Installation
    {
        $project = new ComposerProject($this->directories->getRoot());
        return new Installation(
            edition: $this->product->getEdition(),
            version: $this->version(),
            mode: $this->state->getMode(),
            packages: $project->packages(),
            patches: $project->patches(),
            unreadable: $project->unreadable(),
            twoFactor: $this->modules->has('Magento_TwoFactorAuth'),
            defaultAdminPath: $this->adminPath() === 'admin',
            oldestTokenDays: $this->oldestTokenDays(),
        );
    }

    /** Magento asks Composer, which fails where its files are closed to PHP. */
    private function version(): string
    {
        try {
            return $this->product->getVersion();
        } catch (\Exception) {
            return 'UNKNOWN';
        }
    }

    private function adminPath(): ?string
    {
        return $this->settings->isSetFlag('admin/url/use_custom_path')
            ? $this->settings->getValue('admin/url/custom_path')
            : $this->deployment->get('backend/frontName');
    }

    private function oldestTokenDays(): ?int
    {
        $connection = $this->database->getConnection();
        $oldest = $connection->select()
            ->from(['token' => $this->database->getTableName('oauth_token')], 'DATEDIFF(NOW(), MIN(token.created_at))')
            ->join(['app' => $this->database->getTableName('integration')], 'app.consumer_id = token.consumer_id', [])
            ->where("token.type = 'access' AND token.revoked = 0 AND app.status = 1");
        $days = $connection->fetchOne($oldest);
        return $days === null ? null : (int) $days;
    }
}
