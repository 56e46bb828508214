<?php

// Runs the module's classes that read files, with stand-ins for the little of Magento that they use.
// Usage: php files_harness.php ROOT, with a JSON list of calls, each [subject, method, arguments], on stdin.

declare(strict_types=1);

namespace Magento\Framework\App {
    class DeploymentConfig
    {
        public function get(): array
        {
            return ['db/connection/default/password' => 'correct horse', 'crypt/key' => "old-crypt-key\nnew-crypt-key"];
        }
    }
}

namespace Magento\Framework\App\Filesystem {
    class DirectoryList
    {
        public const LOG = 'var/log';
        public const VAR_DIR = 'var';

        public function getRoot(): string
        {
            return $GLOBALS['argv'][1];
        }

        public function getPath(string $code): string
        {
            return "{$this->getRoot()}/$code";
        }
    }
}

namespace Magento\Framework\Exception {
    class NoSuchEntityException extends \Exception
    {
    }
}

namespace {
    use Storehand\Companion\Model\Logs\{Entries, Logs, Redactor};

    function __(string $text): string
    {
        return $text;
    }

    function plain(mixed $value): mixed
    {
        $parts = is_object($value) ? (fn () => get_object_vars($this))->call($value) : $value;
        return is_array($parts) ? array_map(plain(...), $parts) : $parts;
    }

    set_error_handler(fn (int $level, string $message) => throw new ErrorException($message));
    spl_autoload_register(function (string $class): void {
        require __DIR__ . '/../../deploy/magento/' . implode('/', array_slice(explode('\\', $class), 2)) . '.php';
    });

    $redactor = new Redactor(new Magento\Framework\App\DeploymentConfig());
    $subjects = [
        'redactor' => $redactor,
        'logs' => new Logs(new Magento\Framework\App\Filesystem\DirectoryList(), new Entries($redactor), $redactor),
        'composer' => new Storehand\Companion\Model\Platform\ComposerProject($argv[1]),
    ];
    $answers = [];
    foreach (json_decode(stream_get_contents(STDIN), true) as [$subject, $method, $arguments]) {
        try {
            $answers[] = plain($subjects[$subject]->$method(...$arguments));
        } catch (Magento\Framework\Exception\NoSuchEntityException) {
            $answers[] = null;
        }
    }
    echo json_encode($answers, JSON_THROW_ON_ERROR);
}
